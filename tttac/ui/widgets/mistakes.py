"""A list of the positions that an agent still gets wrong."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.message import Message

from tttac.evaluation.exact.mistakes import Mistake
from tttac.game.board import Board
from tttac.game.formats.notation import format_position
from tttac.game.record import mover
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet

_NONE_AT_ALL = "None: its likeliest move is optimal in every position."
_NONE_IN_SAMPLE = "None found: in sampled positions it took every win and made every block."
_LONGEST_POSITION = 20  # A position with more characters would leave no room for the mistake.


class Browse(NamedTuple):
    board: Board
    mistakes: Sequence[Mistake] | None  # None until they have been found
    chosen: int
    numpad: bool


class MistakeList(Drawing[Browse]):
    @dataclass
    class Picked(Message):
        index: int

    def _first_shown(self, model: Browse) -> int:
        """The list scrolls to keep the chosen mistake in the middle."""
        rows = self.size.height - 1
        last_possible = len(model.mistakes or ()) - rows
        return max(min(model.chosen - rows // 2, last_possible), 0)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.model and offset is not None and offset.y > 0:
            self.post_message(self.Picked(self._first_shown(self.model) + offset.y - 1))

    def draw(self, sheet: Sheet, model: Browse, palette: Palette) -> None:
        if model.mistakes is None:
            sheet.put(0, 0, "Looking for them…", ink(palette.muted))
            return
        if not model.mistakes:
            message = _NONE_AT_ALL if model.board.listable else _NONE_IN_SAMPLE
            for y, text in enumerate(textwrap.wrap(message, max(sheet.width, 1))):
                sheet.put(0, y, text, ink(palette.good))
            return
        count = len(model.mistakes)
        kind = "distinct" if model.board.listable else "sampled"
        noun = "position" if count == 1 else "positions"
        sheet.put(0, 0, f"{count:,} {kind} {noun}", ink(palette.muted))
        first = self._first_shown(model)
        for y, mistake in enumerate(model.mistakes[first : first + sheet.height - 1], 1):
            is_chosen = first + y - 1 == model.chosen
            _draw_mistake(sheet, y, model, mistake, is_chosen, palette)


def _draw_mistake(
    sheet: Sheet, y: int, model: Browse, mistake: Mistake, is_chosen: bool, palette: Palette
) -> None:
    board = model.board
    style = ink(bold=is_chosen)
    x = sheet.put(0, y, "› " if is_chosen else "  ", ink(palette.accent, bold=True))
    if board.cells + board.rows <= _LONGEST_POSITION:
        x = sheet.put(x, y, f"{format_position(mistake.position, board)} ", style)
    side = mover(mistake.position)
    played = board.cell_name(mistake.cell, model.numpad)
    better = board.cell_name(mistake.better, model.numpad)
    x = sheet.put(x, y, side, ink(palette.stone(side), bold=True))
    x = sheet.put(x, y, f" plays {played}, not {better}", style)
    if x + 2 + len(mistake.cost) <= sheet.width:
        sheet.put(x + 2, y, mistake.cost, ink(palette.muted))
