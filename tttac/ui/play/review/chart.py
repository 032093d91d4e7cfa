"""The evaluation through a game, as an area above or below the middle. A click goes to a move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from textual import events
from textual.message import Message

from tttac.game.arrays import NDArray
from tttac.support.colours import blend
from tttac.ui.palette import Palette, ink
from tttac.ui.play.live_game import other_side
from tttac.ui.widgets.drawing import Drawing, Sheet

CRITIC_SYMBOL = "┅"
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_LEFT = 2  # the columns for the letters of the two sides


class Evaluations(NamedTuple):
    side: str  # All values are for this side.
    values: NDArray  # after 0, 1, 2, … moves
    mistakes: Sequence[int]  # the indexes into `values` that follow a mistake
    ply: int  # the position that is on the board
    critic: NDArray  # like `values`, but it may be shorter, and it is NaN where it is not known


class EvaluationChart(Drawing[Evaluations]):
    @dataclass
    class Clicked(Message):
        ply: int

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.model and offset is not None and self.size.width > _LEFT:
            plies = _ply_of_each_column(self.model, self.size.width - _LEFT)
            self.post_message(self.Clicked(plies[max(offset.x - _LEFT, 0)]))

    def draw(self, sheet: Sheet, model: Evaluations, palette: Palette) -> None:
        half = sheet.height // 2
        opponent = other_side(model.side)
        sheet.put(0, 0, model.side, ink(palette.stone(model.side), bold=True))
        sheet.put(0, 2 * half - 1, opponent, ink(palette.stone(opponent), bold=True))

        plies = _ply_of_each_column(model, sheet.width - _LEFT)
        current = _column_of(model.ply, model, len(plies))
        for column, ply in enumerate(plies):
            is_current = column == current or ply == model.ply
            background = blend(palette.cell, palette.accent, 0.35) if is_current else palette.cell
            value = float(model.values[ply])
            colour = palette.stone(model.side if value >= 0 else opponent)
            colour = colour if is_current else blend(palette.cell, colour, 0.7)
            _draw_bar(sheet, _LEFT + column, value, colour, background)
            if ply < len(model.critic) and not np.isnan(model.critic[ply]):
                row = round((1 - model.critic[ply]) / 2 * (2 * half - 1))
                height_of_row = 1 - (row + 0.5) / half
                is_on_bar = min(value, 0) <= height_of_row <= max(value, 0)
                style = ink(palette.text, colour if is_on_bar else background)
                sheet.put(_LEFT + column, row, CRITIC_SYMBOL, style)
            if ply in model.mistakes and column == _column_of(ply, model, len(plies)):
                row = 2 * half - 1 if value >= 0 else 0  # The bar is in the other half.
                sheet.put(_LEFT + column, row, "•", ink(palette.bad, background, bold=True))


def _column_of(ply: int, model: Evaluations, width: int) -> int:
    return int((ply + 0.5) * width / len(model.values))


def _ply_of_each_column(model: Evaluations, width: int) -> list[int]:
    """In a long game several moves share a column. It then stands for a mistake, if it has one."""
    plies = [int((column + 0.5) * len(model.values) / width) for column in range(width)]
    if plies:
        for ply in [0, len(model.values) - 1, *model.mistakes]:
            plies[_column_of(ply, model, width)] = ply
    return plies


def _draw_bar(sheet: Sheet, x: int, value: float, colour: str, background: str) -> None:
    half = sheet.height // 2
    length = max(round(8 * half * abs(value)), 1)  # in eighths of a row
    for row in range(half):
        filled = min(max(length - 8 * row, 0), 8)
        above = half - 1 - row
        below = half + row
        if value >= 0:
            sheet.put(x, above, _EIGHTHS[filled], ink(colour, background))
            sheet.put(x, below, " ", ink(None, background))
        else:
            # No block hangs from the top, so this draws the empty part in exchanged colours.
            sheet.put(x, above, " ", ink(None, background))
            sheet.put(x, below, _EIGHTHS[8 - filled], ink(background, colour))
