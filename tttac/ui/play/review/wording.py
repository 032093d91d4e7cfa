"""The sentences of the review panel."""

import textwrap

from textual.content import Content

from tttac.evaluation.review.text import (
    consequence,
    kind_of_mistake,
    summary,
    turning_point_in_words,
)
from tttac.evaluation.review.verdicts import MISTAKE, MoveJudgement, Review
from tttac.game.record import Record
from tttac.ui.play.key_hints import key_hint, key_hints
from tttac.ui.play.live_game import other_side
from tttac.ui.play.review.exploration import Puzzle
from tttac.ui.play.state import PlayState
from tttac.ui.widgets.text import MUTED, line, side_style

_INACCURACY = MISTAKE / 2  # A move that costs more than this is not called good.
_GOOD = "bold $success"
_BAD = "bold $error"


def _plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def count_mistakes(review: Review) -> str:
    if review.progress < 1:
        return f"searching, {review.progress:.0%}"
    blunders = sum(verdict.blunder for verdict in review.verdicts)
    others = sum(verdict.mistake for verdict in review.verdicts) - blunders
    counts = []
    if blunders:
        counts.append(_plural(blunders, "blunder"))
    if others:
        counts.append(_plural(others, "mistake"))
    return ", ".join(counts) or "no mistake found"


def overview(state: PlayState, review: Review, numpad: bool) -> list[Content]:
    """Describe the whole game, and offer the ways to explore it."""
    if review.turning_point is None:
        lines = [line(summary(review)), key_hints(("left", "step back"))]
    else:
        lines = [line(turning_point_in_words(review, numpad))]
        lines.append(key_hints(("j", "shows it"), ("left", "steps back")))
    if state.own_mistakes and review.progress == 1:
        whose = "your " if state.game.user_side else ""
        count = _plural(len(state.own_mistakes), "mistake")
        lines.append(key_hint("r", f"try again: {whose}{count}"))
    return lines


def last_move(state: PlayState, numpad: bool, width: int, height: int) -> list[Content]:
    """Judge the last move that is on the board, in at most this many columns and rows."""
    record = state.shown.record
    if record.ply == 0:
        return [line("The start of the game.")]
    move = state.shown.moves[record.ply - 1]
    name = f"{move.side} {record.board.cell_name(move.cell, numpad)}"
    heading = line(f"Move {record.ply}, ", (name, side_style(move.side)), ": ")
    judgement = state.judgements[record.ply - 1]
    if judgement is None:
        return [line(heading, ("judging…", MUTED))]

    best = record.board.cell_name(judgement.best, numpad)
    if not judgement.mistake:
        lines = [line(heading, _praise(judgement))]
        if judgement.cost > _INACCURACY:
            lines.append(line(f"{best} was better."))
        return [*lines, line(f"{move.reason.capitalize()}.")]

    lines = [line(heading, (kind_of_mistake(judgement), _BAD))]
    star = "" if state.starred_cell is None else "★ "
    lines.append(line((f"{star}{best}", _GOOD), f" {_why_better(judgement)}."))
    if judgement.line:
        rows_used = sum(len(textwrap.wrap(text.plain, width)) for text in lines)
        lines.append(refutation(record, judgement, numpad, width, height - rows_used))
    return lines


def _praise(judgement: MoveJudgement) -> tuple[str, str]:
    if judgement.could_have == -1:
        return "already lost", MUTED
    if judgement.best == judgement.cell:
        return "best move", _GOOD
    if judgement.cost <= _INACCURACY:
        return "good move", _GOOD
    return "inaccuracy", "bold"


def _why_better(judgement: MoveJudgement) -> str:
    if judgement.got == 1:
        return "wins at once"
    if judgement.could_have == 1:
        return "would have won"
    if judgement.oversight:
        return "was needed to block"
    if judgement.could_have == 0:
        return "would have drawn"
    return "was better"


def refutation(
    record: Record, judgement: MoveJudgement, numpad: bool, width: int, height: int
) -> Content:
    """Give as much of the line as fits, in the players' colours, and count what is left out."""
    side = record.mover
    moves = []
    for cell in judgement.line:
        moves.append(line((record.board.cell_name(cell, numpad), side_style(side))))
        side = other_side(side)
    ends_the_game = Record.of(record.board, judgement.line, record.position).over
    opening = consequence(judgement).capitalize()
    ending = "." if ends_the_game else " and so on."
    for shown in range(len(moves), 0, -1):
        if shown < len(moves):
            ending = f" and {len(moves) - shown} more."
        text = line(opening, " ", Content(" ").join(moves[:shown]), ending)
        if len(textwrap.wrap(text.plain, width)) <= height:
            break
    return text


def puzzle_text(state: PlayState, review: Review, puzzle: Puzzle, numpad: bool) -> list[Content]:
    """Set the task, and say how the latest attempt went. Nothing here tells the answer unasked."""
    board = review.board
    mistake = review.verdicts[puzzle.ply]
    side = review.mover(puzzle.ply)
    who = "you" if state.game.user_side else side
    played = board.cell_name(mistake.cell, numpad)
    best = board.cell_name(mistake.best, numpad)
    lines = [
        line(f"At move {puzzle.ply + 1}, {who} played ", (f"✗ {played}", _BAD), ","),
        line(f"a {kind_of_mistake(mistake)}."),
        line("Find a better move for ", (side, side_style(side)), "."),
        line(""),
    ]
    if state.shown is not state.game:
        attempt = board.cell_name(state.shown.record.moves[-1], numpad)
        if not puzzle.solved:
            lines.append(line((f"{attempt} is being judged…", MUTED)))
        elif attempt == best:
            lines.append(line((f"✓ Yes, {attempt} is the best move.", _GOOD)))
        else:
            lines.append(line((f"✓ Yes, {attempt} is good enough.", _GOOD)))
            lines.append(line(f"The review chose {best}."))
    elif puzzle.answer_shown:
        lines.append(line((f"★ {best}", _GOOD), f" {_why_better(mistake)}."))
        lines.append(line("Play it to go on."))
    elif puzzle.rejected:
        attempt = board.cell_name(puzzle.rejected[-1], numpad)
        lines.append(line((f"✗ {attempt} is not good enough.", _BAD)))
        lines.append(line("Try another move."))
    return lines
