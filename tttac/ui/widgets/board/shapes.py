"""Discs, rings and crosses, made of block characters.

A shape is drawn with 8×8 pixels for each character. Each character then becomes the block that
differs from its pixels least. That is much rounder than half blocks alone.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.ui.palette import ink
from tttac.ui.widgets.drawing import Sheet

SMALLEST_LETTER_HEIGHT = 3
_PIXELS = 8


class Block(NamedTuple):
    x: int
    y: int
    char: str
    inverted: bool  # Unicode has ▂ but not its upper twin, which is ▆ with the colours exchanged.


def draw_shape(
    sheet: Sheet, x: int, y: int, shape: list[Block], colour: str, background: str
) -> None:
    normal = ink(colour, background)
    inverted = ink(background, colour)
    solid = ink(colour, colour)  # Some fonts leave a seam around a full block.
    for block in shape:
        style = inverted if block.inverted else normal
        sheet.put(x + block.x, y + block.y, block.char, solid if block.char == "█" else style)


@cache
def disc(width: int, height: int, diameter: float) -> list[Block]:
    """Return a disc in the middle of width × height characters. Lengths are in columns."""
    across, down = _distances_from_centre(width, height)
    return _to_blocks(np.hypot(across, down) <= diameter / 2)


@cache
def letter(side: str, width: int, height: int) -> list[Block]:
    """Return a large X or O."""
    across, down = _distances_from_centre(width, height)
    radius = 0.78 * height
    stroke = 0.3 * height
    if side == "X" and height == SMALLEST_LETTER_HEIGHT:
        # At 45° these strokes would be a few separate squares, so they are twice as steep.
        stroke_middle = (np.floor(down) + 1) / 2
        return _to_blocks(abs(across - stroke_middle) < 0.5)
    if side == "X":
        # Whole columns and half rows give the diagonals even steps.
        across = np.floor(across)
        down = np.floor(down)
        on_diagonal = abs(across - down) <= 0.65 * stroke
        return _to_blocks(on_diagonal & (np.maximum(across, down) < np.round(radius)))
    distance = np.hypot(across, down)
    return _to_blocks((distance <= radius) & (distance >= radius - stroke))


def _distances_from_centre(width: int, height: int) -> tuple[NDArray, NDArray]:
    """Return each pixel's horizontal and vertical distance from the centre, in columns."""
    x = (np.arange(width * _PIXELS) + 0.5) / _PIXELS
    y = (np.arange(height * _PIXELS) + 0.5) / _PIXELS
    across, down = np.meshgrid(abs(x - width / 2), 2 * abs(y - height / 2))
    return across, down


def _to_blocks(pixels: NDArray) -> list[Block]:
    characters, patterns = _block_patterns()
    blocks = []
    for y in range(pixels.shape[0] // _PIXELS):
        for x in range(pixels.shape[1] // _PIXELS):
            wanted = pixels[y * _PIXELS : (y + 1) * _PIXELS, x * _PIXELS : (x + 1) * _PIXELS]
            errors = (patterns != wanted).sum(axis=(1, 2))
            char, inverted = characters[int(errors.argmin())]
            if char != " ":
                blocks.append(Block(x, y, char, inverted))
    return blocks


@cache
def _block_patterns() -> tuple[list[tuple[str, bool]], NDArray]:
    """Return each block character, whether it is inverted, and the pixels that it covers."""
    row, column = np.indices((_PIXELS, _PIXELS))
    upper = row < _PIXELS // 2
    left = column < _PIXELS // 2
    patterns = {(" ", False): row < 0, ("█", False): row >= 0}
    partial = {"▘": upper & left, "▝": upper & ~left, "▖": ~upper & left, "▗": ~upper & ~left}
    for eighths, char in enumerate("▁▂▃▄▅▆▇", 1):
        partial[char] = row >= _PIXELS - eighths
    for eighths, char in enumerate("▏▎▍▌▋▊▉", 1):
        partial[char] = column < eighths
    for char, pixels in partial.items():
        patterns[char, False] = pixels
        patterns[char, True] = ~pixels
    return list(patterns), np.stack(list(patterns.values()))
