"""A browser of the positions that the agent still gets wrong."""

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

_EVERY_POSITION = "distinct", "None: its likeliest move is optimal in every position."
_A_SAMPLE = "sampled", "None found: in sampled positions it took every win and made every block."
_LONGEST_POSITION = 20  # characters; a longer one would crowd out the mistake


class Browse(NamedTuple):
    board: Board
    mistakes: Sequence[Mistake] | None  # None while they are being looked for
    chosen: int
    numpad: bool


class MistakeList(Drawing[Browse]):
    @dataclass
    class Picked(Message):
        index: int

    def _first(self, model: Browse) -> int:
        rows = self.size.height - 1
        return max(min(model.chosen - rows // 2, len(model.mistakes or ()) - rows), 0)

    def on_click(self, event: events.Click) -> None:
        if self.model and (offset := event.get_content_offset(self)) and offset.y:
            self.post_message(self.Picked(self._first(self.model) + offset.y - 1))

    def draw(self, sheet: Sheet, model: Browse, palette: Palette) -> None:
        board, muted = model.board, ink(palette.muted)
        if model.mistakes is None:
            sheet.put(0, 0, "Looking for them…", muted)
            return
        scope, words = _EVERY_POSITION if board.listable else _A_SAMPLE
        if not model.mistakes:
            for y, text in enumerate(textwrap.wrap(words, max(sheet.width, 1))):
                sheet.put(0, y, text, ink(palette.good))
            return
        sheet.put(0, 0, f"{len(model.mistakes):,} {scope} positions", muted)
        first = self._first(model)
        for y, mistake in enumerate(model.mistakes[first : first + sheet.height - 1], 1):
            chosen = first + y - 1 == model.chosen
            x = sheet.put(0, y, "› " if chosen else "  ", ink(palette.accent, bold=True))
            if board.cells + board.rows <= _LONGEST_POSITION:
                x = sheet.put(
                    x, y, format_position(mistake.position, board) + " ", ink(bold=chosen)
                )
            side = mover(mistake.position)
            played, better = (
                board.cell_name(c, model.numpad) for c in (mistake.cell, mistake.better)
            )
            x = sheet.put(x, y, side, ink(palette.stone(side), bold=True))
            x = sheet.put(x, y, f" plays {played}, not {better}", ink(bold=chosen))
            if x + 2 + len(mistake.cost) <= sheet.width:
                sheet.put(x + 2, y, mistake.cost, muted)
