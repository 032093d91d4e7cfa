"""A review in words. `~` marks a value that is an estimate."""

from tttac.evaluation.review.judging import OUTCOMES
from tttac.evaluation.review.verdicts import MoveJudgement, Review
from tttac.game.board import Board


def worth(value: float, outcome: int | None) -> str:
    """Return a proved outcome as a word, or else the estimated value."""
    if outcome is not None:
        return OUTCOMES[outcome]
    return f"~{round(value, 2) + 0.0:+.2f}"  # Adding 0.0 turns −0.0 into 0.0.


def kind_of_mistake(verdict: MoveJudgement) -> str:
    """Return the name of a mistake, or "" for any other move. Only an estimate is "likely"."""
    if not verdict.mistake:
        return ""
    if verdict.blunder:
        return "blunder"
    if verdict.could_have == 1:
        return "missed win"
    return "mistake" if verdict.certain else "likely mistake"


def symbol(verdict: MoveJudgement) -> str:
    """Return ?? for a blunder, ? for another mistake, and "" for any other move."""
    if not verdict.mistake:
        return ""
    return "??" if verdict.blunder else "?"


def consequence(verdict: MoveJudgement) -> str:
    """Return the words that introduce the line after a mistake."""
    words = {-1: "this loses to", 0: "this only draws after", 1: "this wins later, after"}
    return "expect" if verdict.got is None else words[verdict.got]


def explain(verdict: MoveJudgement, board: Board) -> str:
    """Say what was better than a mistake, and give the whole line that follows the mistake."""
    if not verdict.mistake:
        return ""
    best = board.cell_name(verdict.best)
    words = f"{best} was better ({worth(verdict.best_value, verdict.could_have)})"
    if verdict.oversight and verdict.got == verdict.could_have:
        words = f"{best} wins at once" if verdict.got == 1 else f"{best} was needed to block"
    if not verdict.line:
        return words
    line = " ".join(board.cell_name(cell) for cell in verdict.line)
    return f"{words}; {consequence(verdict)} {line}"


def is_all_proved(review: Review) -> bool:
    return all(verdict.proved and verdict.could_have is not None for verdict in review.verdicts)


def turning_point_in_words(review: Review, numpad: bool = False) -> str:
    ply = review.turning_point
    assert ply is not None
    verdict = review.verdicts[ply]
    move = f"{review.mover(ply)} {review.board.cell_name(verdict.cell, numpad)}"
    title = "Turning point" if verdict.certain else "Likely turning point"
    return f"{title}: move {ply + 1}, {move}."


def summary(review: Review) -> str:
    """Name the turning point, or say why there is none."""
    if review.turning_point is not None:
        verdict = review.verdicts[review.turning_point]
        return f"{turning_point_in_words(review)} {explain(verdict, review.board)}"
    if review.progress < 1:
        return "Looking for the turning point…"
    if is_all_proved(review):
        return "No move changed the outcome."
    if review.verdicts[-1].got == 1:
        winner = review.mover(len(review.verdicts) - 1)
        return f"{winner} led from the start: the search found no better defence."
    if any(verdict.mistake for verdict in review.verdicts):
        return "The search found no move that changed the outcome."
    return "The search found no mistake."


def accuracy_line(review: Review) -> str:
    accuracy = review.accuracy
    return f"Accuracy: X {accuracy['x']:.0%}, O {accuracy['o']:.0%}"


def count_moves(count: int) -> str:
    return "1 move" if count == 1 else f"{count} moves"


def overview(review: Review) -> str:
    """Return the few lines that stand for a review at a Python prompt."""
    lines = [f"Review of {count_moves(len(review.verdicts))} on {review.board}"]
    lines.append(accuracy_line(review))
    for side in "XO":
        if plies := review.mistakes(side):
            numbers = ", ".join(str(ply + 1) for ply in plies)
            moves = "move" if len(plies) == 1 else "moves"
            lines.append(f"Mistakes by {side}: {moves} {numbers}")
    lines.append(summary(review))
    return "\n".join(lines)
