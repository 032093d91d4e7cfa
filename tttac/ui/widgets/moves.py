"""The move list."""

from collections.abc import Sequence
from typing import NamedTuple

from tttac.analysis.review import OUTCOMES, Verdict
from tttac.api.sitting import Move
from tttac.game.board import Board
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet


class Moves(NamedTuple):
    board: Board
    moves: Sequence[Move]
    ply: int
    verdicts: Sequence[Verdict]
    numpad: bool
    reasons: bool


class MoveList(Drawing[Moves]):
    def draw(self, sheet: Sheet, model: Moves, palette: Palette) -> None:
        if not model.moves:
            sheet.put(0, 0, "No moves yet.", ink(palette.muted))
        first = max(min(model.ply - 1 - sheet.height // 2, len(model.moves) - sheet.height), 0)
        for y, move in enumerate(model.moves[first : first + sheet.height]):
            index = first + y
            faded = palette.muted if index >= model.ply else None
            x = sheet.put(
                0, y, "›" if index == model.ply - 1 else " ", ink(palette.accent, bold=True)
            )
            x = sheet.put(x, y, f"{index + 1:>{len(str(len(model.moves)))}} ", ink(palette.muted))
            name = model.board.cell_name(move.cell, model.numpad).ljust(
                1 if model.board.classic else 3
            )
            x = sheet.put(
                x, y, f"{move.side} {name} ", ink(faded or palette.stone(move.side), bold=True)
            )
            verdict = model.verdicts[index] if index < len(model.verdicts) else None
            if verdict and verdict.better is not None and verdict.got is not None:
                better = model.board.cell_name(verdict.better, model.numpad)
                words = f"?? blunder, {better} was better"
                if sheet.width - x < len(words):
                    words = f"?? blunder, try {better}"
                elif sheet.width >= 44:
                    words += f": now a {OUTCOMES[verdict.got]}"
                sheet.put(x, y, words, ink(palette.bad, bold=True))
            elif model.reasons:
                room = sheet.width - x
                fits = move.reason if len(move.reason) <= room else move.reason.split(" and ")[0]
                sheet.put(x, y, fits, ink(faded))
