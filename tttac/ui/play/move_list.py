"""The move list."""

from collections.abc import Sequence
from typing import NamedTuple

from tttac.evaluation.review.judging import MoveJudgement
from tttac.evaluation.review.text import worth
from tttac.game.board import Board
from tttac.ui.palette import Palette, ink
from tttac.ui.play.live_game import Move
from tttac.ui.widgets.drawing import Drawing, Sheet


class Moves(NamedTuple):
    board: Board
    moves: Sequence[Move]
    ply: int
    verdicts: Sequence[MoveJudgement]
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
            longest = len(model.board.cell_name(model.board.cells - 1))
            name = model.board.cell_name(move.cell, model.numpad).ljust(longest)
            x = sheet.put(
                x, y, f"{move.side} {name} ", ink(faded or palette.stone(move.side), bold=True)
            )
            verdict = model.verdicts[index] if index < len(model.verdicts) else None
            room = sheet.width - x
            if verdict and verdict.mistake:
                sheet.put(
                    x, y, _fault(verdict, model, room), ink(palette.bad, bold=verdict.blunder)
                )
            elif model.reasons:
                aid = "reflex: " if move.grounds and move.grounds.by_reflex else ""
                words = aid + move.reason
                sheet.put(
                    x, y, words if len(words) <= room else words.split(" and ")[0], ink(faded)
                )


def _fault(verdict: MoveJudgement, model: Moves, room: int) -> str:
    """As fully as there is room for. Only a blunder is proved."""
    better = model.board.cell_name(verdict.best, model.numpad)
    mark, kind = ("??", "blunder") if verdict.blunder else ("?", "likely mistake")
    left = "lost" if verdict.got == -1 else worth(verdict.value, verdict.got)
    wordings = [
        f"{mark} {kind}, {better} was better: now {left}",
        f"{mark} {kind}, {better} was better",
        f"{mark} {kind}, try {better}",
    ]
    return next((words for words in wordings if len(words) <= room), f"{mark} try {better}")
