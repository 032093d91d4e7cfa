"""Draws the manual's pictures from the real app. Needs the DejaVu Sans Mono font."""

import asyncio
import os
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tttac.ui.app import make_app

ASSETS = Path(__file__).parents[1] / "assets"
WIDTH, HEIGHT = 12, 24  # of a character
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]
BLOCKS = {"▀": (0, 0.5), "█": (0, 1)} | {
    char: (1 - n / 8, 1) for n, char in enumerate("▁▂▃▄▅▆▇", 1)
}
BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def draw_character(pen, x, y, char, style):
    ink, paper = (tuple(colour.get_truecolor()) for colour in (style.color, style.bgcolor))
    pen.rectangle([x, y, x + WIDTH - 1, y + HEIGHT - 1], paper)
    if char in BLOCKS:  # fonts leave seams between these, and this one lacks braille
        top, bottom = BLOCKS[char]
        pen.rectangle([x, y + top * HEIGHT, x + WIDTH - 1, y + bottom * HEIGHT - 1], ink)
    elif "⠀" <= char <= "⣿":
        for bit, (column, row) in enumerate(BRAILLE):
            if ord(char) >> bit & 1:
                pen.circle((x + 3 + 6 * column, y + 3 + 6 * row), 2, ink)
    else:
        pen.text((x, y), char, ink, FONTS[bool(style.bold)])


def picture(app):
    image = Image.new("RGB", (app.size.width * WIDTH, app.size.height * HEIGHT))
    pen = ImageDraw.Draw(image)
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        cells = [(char, app.screen.rich_style + part.style) for part in strip for char in part.text]
        for column, (char, style) in enumerate(cells):
            draw_character(pen, column * WIDTH, row * HEIGHT, char, style)
    return image


async def still(name, size, *steps, **options):
    """Each step is some keys, or seconds to wait."""
    app = make_app(**options)
    async with app.run_test(size=size) as pilot:
        for step in (*steps, 1.5):
            await (pilot.press(*step.split()) if isinstance(step, str) else pilot.pause(step))
        picture(app).quantize(255).save(ASSETS / f"{name}.png", optimize=True)


async def film():
    app = make_app()
    async with app.run_test(size=(100, 30)) as pilot:
        await pilot.press("t")
        await pilot.pause(4)
        await pilot.press("r", "enter")
        await pilot.pause(1)
        frames = []
        for frame in range(42):
            frames.append(picture(app))
            await pilot.press(*"u" * (2 + frame // 3))
            await pilot.pause(0.25)
    durations = [250] * (len(frames) - 1) + [3000]
    frames[0].save(
        ASSETS / "train.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


for scene in (
    lambda: still("play", (80, 24), "1", agent="hard"),
    lambda: still("update", (80, 24), "t", 4, "n right enter", 1, "space f", 0.4, "v u"),
    lambda: still("lab", (100, 30), "l d"),
    lambda: still("gomoku", (80, 24), "enter up left enter up enter", board="15x15", agent="hard"),
    film,
):
    with tempfile.TemporaryDirectory() as home:
        os.environ["TTTAC_HOME"] = home
        asyncio.run(scene())
