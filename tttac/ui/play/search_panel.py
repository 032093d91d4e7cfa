"""A search beside the actor and the critic that guide it."""

from typing import NamedTuple

import numpy as np

from tttac.agent.search.puct import SearchResult
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet, signed

_PROVED = {1: "a win", 0: "a draw", -1: "lost"}


class Lookahead(NamedTuple):
    board: Board
    side: str
    thought: SearchResult
    policy: NDArray
    critic: float | None
    numpad: bool


class SearchTable(Drawing[Lookahead]):
    def draw(self, sheet: Sheet, model: Lookahead, palette: Palette) -> None:
        thought, muted = model.thought, ink(palette.muted)
        width = (sheet.width - 5) // 2
        columns = (5, thought.shares, palette.accent), (6 + width, model.policy, palette.good)
        sheet.put(5, 0, "search", ink(palette.accent, bold=True))
        sheet.put(6 + width, 0, "actor", ink(palette.good, bold=True))
        rows = sheet.height - 4
        for y, cell in enumerate(_candidates(model, rows), 1):
            name = model.board.cell_name(cell, model.numpad)
            sheet.put(0, y, name, ink(bold=cell == thought.move))
            for x, shares, colour in columns:
                sheet.put(x, y, f"{shares[cell]:4.0%}", ink(bold=cell == thought.move))
                sheet.bar(x + 5, y, width - 6, shares[cell], colour, palette.rule)
        y = rows + 1
        found = signed(thought.value) if thought.outcome is None else _PROVED[thought.outcome]
        sheet.put(sheet.put(0, y, "value ", muted), y, found, ink(palette.accent, bold=True))
        if model.critic is not None:
            x = sheet.put(min(6 + width, sheet.width - 12), y, "critic ", muted)
            sheet.put(x, y, signed(model.critic), ink(palette.good, bold=True))
        self._draw_line(sheet, model, palette, y + 1)

    @staticmethod
    def _draw_line(sheet: Sheet, model: Lookahead, palette: Palette, y: int) -> None:
        """The main line, each move in its side's colour."""
        x = sheet.put(0, y, "line  ", ink(palette.muted))
        sides = "XO" if model.side == "X" else "OX"
        for ply, cell in enumerate(model.thought.line):
            name = model.board.cell_name(cell, model.numpad)
            if x + len(name) > sheet.width:
                x, y = 6, y + 1
            x = sheet.put(x, y, name, ink(palette.stone(sides[ply % 2]), bold=True)) + 1


def _candidates(model: Lookahead, count: int) -> list[int]:
    """The moves that either likes best, so that a disagreement shows."""
    shares = model.thought.shares
    liking = np.maximum(shares, model.policy)
    cells = [cell for cell in np.argsort(-liking)[: max(count, 0)].tolist() if liking[cell] > 0]
    return sorted(cells, key=lambda cell: -shares[cell])
