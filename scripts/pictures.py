"""Draws the manual's pictures from the real app. Needs the DejaVu Sans Mono font."""

import asyncio
import os
import tempfile
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tttac.ui.app import make_app

ASSETS = Path(__file__).parents[1] / "assets"
WIDTH, HEIGHT = 12, 24  # of a character
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]

# Terminals draw these characters themselves, because fonts leave seams between them. Each is a
# rectangle: left, top, right and bottom, as shares of a character.
RECTANGLES = {
    "▀": (0, 0, 1, 0.5),
    "▐": (0.5, 0, 1, 1),
    "▕": (0.875, 0, 1, 1),
    "▘": (0, 0, 0.5, 0.5),
    "▝": (0.5, 0, 1, 0.5),
    "▖": (0, 0.5, 0.5, 1),
    "▗": (0.5, 0.5, 1, 1),
}
for eighths, char in enumerate("▁▂▃▄▅▆▇█", 1):
    RECTANGLES[char] = (0, 1 - eighths / 8, 1, 1)
for eighths, char in enumerate("▏▎▍▌▋▊▉", 1):
    RECTANGLES[char] = (0, 0, eighths / 8, 1)


@cache
def draw_character(char, style):
    foreground = tuple(style.color.get_truecolor())
    background = tuple(style.bgcolor.get_truecolor())
    if style.reverse:
        foreground, background = background, foreground
    image = Image.new("RGB", (WIDTH, HEIGHT), background)
    pen = ImageDraw.Draw(image)
    if char in RECTANGLES:
        left, top, right, bottom = RECTANGLES[char]
        box = [left * WIDTH, top * HEIGHT, right * WIDTH - 1, bottom * HEIGHT - 1]
        pen.rectangle([round(edge) for edge in box], foreground)
    elif "⠀" <= char <= "⣿":  # The font has no braille.
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(char) >> bit & 1:
                pen.circle((3 + 6 * column, 3 + 6 * row), 2, foreground)
    else:
        pen.text((0, 0), char, foreground, FONTS[bool(style.bold)])
    if style.underline:
        pen.line([0, HEIGHT - 3, WIDTH, HEIGHT - 3], foreground, 2)
    return image


def picture(app):
    """Return an image of the screen of an app that is running under `run_test`."""
    image = Image.new("RGB", (app.size.width * WIDTH, app.size.height * HEIGHT))
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        column = 0
        for segment in strip:
            style = app.screen.rich_style + segment.style
            for char in segment.text:
                image.paste(draw_character(char, style), (column * WIDTH, row * HEIGHT))
                column += 1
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
            await pilot.press(*"." * (2 + frame // 3))
            await pilot.pause(0.25)
    durations = [250] * (len(frames) - 1) + [3000]
    frames[0].save(
        ASSETS / "train.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


def main():
    gomoku_moves = ["enter", 4]
    for keys in ("up left", "right right", "down down down", "left left left left", "up up"):
        gomoku_moves += [f"{keys} enter", 1]
    for draw in (
        lambda: still("update", (80, 24), "t", 4, "n right enter", 1, "space >", 0.4, "i i ."),
        lambda: still("lab", (100, 30), "l d"),
        lambda: still("gomoku", (120, 36), *gomoku_moves, board="15x15", agent="level5"),
        film,
    ):
        with tempfile.TemporaryDirectory() as home:
            os.environ["TTTAC_HOME"] = home
            asyncio.run(draw())


if __name__ == "__main__":
    main()
