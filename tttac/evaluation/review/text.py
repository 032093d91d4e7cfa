"""A review in words. `~` marks an estimate."""

from tttac.evaluation.review.judging import OUTCOMES, MoveJudgement, Review
from tttac.game.board import Board
from tttac.game.record import Record, mover

_LONGEST_LINE = 15


def worth(value: float, outcome: int | None) -> str:
    return f"~{round(value, 2) + 0.0:+.2f}" if outcome is None else OUTCOMES[outcome]


def explain(verdict: MoveJudgement, board: Board, numpad: bool = False) -> str:
    """What was better than a mistake, and the line that punishes it."""
    if not verdict.mistake:
        return ""
    better = f"{board.cell_name(verdict.best, numpad)} was better"
    line = " ".join(board.cell_name(cell, numpad) for cell in verdict.line[:_LONGEST_LINE])
    line += " …" * (len(verdict.line) > _LONGEST_LINE)
    follows = {-1: "this loses to", 0: "this only draws after", None: "expect"}[verdict.got]
    words = f"{better} ({worth(verdict.best_value, verdict.could_have)})"
    return f"{words}; {follows} {line}" if line else words


def summary(review: Review, record: Record, numpad: bool = False) -> str:
    if (ply := review.turning_point) is None:
        if review.progress < 1:
            return "Looking for the turning point…"
        sure = all(verdict.proved and verdict.could_have is not None for verdict in review.verdicts)
        if sure:
            return "No move changed the outcome."
        if review.verdicts[-1].got == 1:
            winner = mover(record.positions[len(review.verdicts) - 1])
            return f"{winner} led from the start: the search found no better defence."
        return "The search found no mistake."
    verdict = review.verdicts[ply]
    move = f"{mover(record.positions[ply])} {record.board.cell_name(verdict.cell, numpad)}"
    title = "Turning point" if verdict.proved else "Likely turning point"
    return f"{title}: move {ply + 1}, {move}. {explain(verdict, record.board, numpad)}"
