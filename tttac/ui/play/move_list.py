"""The list of moves, with a reason for each one, or the review's judgement of it."""

from collections.abc import Sequence
from typing import NamedTuple

from tttac.evaluation.review.judging import MoveJudgement
from tttac.evaluation.review.text import worth
from tttac.game.board import Board
from tttac.ui.palette import Palette, ink
from tttac.ui.play.live_game import Move
from tttac.ui.widgets.drawing import Drawing, Sheet


class MoveListModel(NamedTuple):
    board: Board
    moves: Sequence[Move]
    ply: int
    judgements: Sequence[MoveJudgement]
    numpad: bool
    show_reasons: bool


class MoveList(Drawing[MoveListModel]):
    def draw(self, sheet: Sheet, model: MoveListModel, palette: Palette) -> None:
        # The current move is in the middle, unless that would leave rows empty.
        first = min(model.ply - 1 - sheet.height // 2, len(model.moves) - sheet.height)
        first = max(first, 0)
        for y in range(min(sheet.height, len(model.moves) - first)):
            _draw_move(sheet, y, model, first + y, palette)


def _draw_move(sheet: Sheet, y: int, model: MoveListModel, index: int, palette: Palette) -> None:
    move = model.moves[index]
    board = model.board
    is_undone = index >= model.ply
    number = str(index + 1).rjust(len(str(len(model.moves))))
    longest_name = board.cell_name(board.cells - 1)
    name = board.cell_name(move.cell, model.numpad).ljust(len(longest_name))
    colour = palette.muted if is_undone else palette.stone(move.side)

    pointer = "›" if index == model.ply - 1 else " "
    x = sheet.put(0, y, pointer, ink(palette.accent, bold=True))
    x = sheet.put(x, y, f"{number} ", ink(palette.muted))
    x = sheet.put(x, y, f"{move.side} {name} ", ink(colour, bold=True))

    width = sheet.width - x
    judgement = model.judgements[index] if index < len(model.judgements) else None
    if judgement and judgement.mistake:
        text = _describe_mistake(judgement, model, width)
        sheet.put(x, y, text, ink(palette.bad, bold=judgement.blunder))
    elif model.show_reasons:
        text = _describe_reason(move, width)
        sheet.put(x, y, text, ink(palette.muted if is_undone else None))


def _describe_reason(move: Move, width: int) -> str:
    text = move.reason
    if move.decision and move.decision.by_reflex:
        text = f"reflex: {text}"
    if len(text) > width:
        text = text.split(" and ")[0]
    if len(text) > width:
        text = text[: max(width - 1, 0)] + "…"
    return text


def _describe_mistake(judgement: MoveJudgement, model: MoveListModel, width: int) -> str:
    """Return the longest description that fits. Only a blunder has been proved."""
    better = model.board.cell_name(judgement.best, model.numpad)
    symbol = "??" if judgement.blunder else "?"
    kind = "blunder" if judgement.blunder else "likely mistake"
    outcome = "lost" if judgement.got == -1 else worth(judgement.value, judgement.got)
    for text in (
        f"{symbol} {kind}, {better} was better: now {outcome}",
        f"{symbol} {kind}, {better} was better",
        f"{symbol} {kind}, try {better}",
    ):
        if len(text) <= width:
            return text
    return f"{symbol} try {better}"
