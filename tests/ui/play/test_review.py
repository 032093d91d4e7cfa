"""Exploring a review: going to a move, variations, puzzles, and the stored review."""

import re
from unittest.mock import Mock

import pytest

from tests.ui.play.playing import click, moves, paste, state
from tttac.evaluation.review.verdicts import MoveJudgement
from tttac.game.board import Board
from tttac.game.record import Record
from tttac.storage.games import game_files
from tttac.ui.play import predictions
from tttac.ui.play.review import wording
from tttac.ui.play.review.chart import EvaluationChart

THREE_BLUNDERS = "5 2 1 3 4 6 9"  # O's first two moves, and X's third


def shown_moves(app):
    record = state(app).shown.record
    return record.moves[: record.ply]


async def open_loss_as_o(app, home):
    (home / "games").mkdir(parents=True, exist_ok=True)
    sgf = "(;GM[4]SZ[3]PB[hard];B[bb];W[ba];B[aa];W[ca];B[cc])"
    (home / "games/lost.sgf").write_text(sgf)
    await app.burst("g", "enter")
    await app.sees("You lost", "accuracy")


async def test_the_arrows_the_list_the_chart_and_the_key_hints_go_to_a_move(launch):
    async with launch() as app:
        await paste(app, THREE_BLUNDERS, "3 blunders", "75% accuracy", " 0% accuracy")
        await app.burst("left", "up", "left", "right")
        assert len(moves(app)) == 5
        await click(app, "O 3??")
        await app.sees("Move 4, O 3: blunder", "★ 9 was needed to block")
        chart = app.app.query_one(EvaluationChart)
        await app.pilot.click(chart, offset=(2, 1))
        await app.sees("The start of the game")
        await click(app, "j next")
        await app.sees("Move 2, O 2: blunder", "X 1st", "O 2nd")
        await app.pilot.click(chart, offset=(chart.size.width - 1, 1))
        await app.sees("X wins")


async def test_a_variation_is_judged_and_leaves_the_game_and_its_review_as_they_were(launch):
    async with launch() as app:
        await paste(app, THREE_BLUNDERS, "3 blunders")
        await app.until(game_files)
        review = state(app).review
        [path] = game_files()
        before = path.read_bytes()
        await app.press("j")
        await click(app, "★ X")
        await app.sees("Variation", "Move 2, O 1: best move", "+0.00")
        await app.burst("2", "3")
        await app.sees("Move 4, O 3: blunder", "8 was needed to block", "+1.00")
        await app.burst("u", "8")
        await app.sees("Move 4, O 8: best move")
        assert shown_moves(app) == [4, 0, 1, 7]
        await app.burst("escape", "2")  # This is the game's own move.
        await app.sees("After move 2")
        assert state(app).review is review
    assert (game_files(), path.read_bytes()) == ([path], before)


async def test_puzzles_hide_the_answer_and_accept_any_good_move(launch, home):
    async with launch() as app:
        await open_loss_as_o(app, home)
        await app.sees("Review, for O", "−1.00", "your 2 mistakes")
        chart = app.app.query_one(EvaluationChart).model
        assert (chart.side, chart.values.tolist()) == ("O", [0, 0, -1, -1, -1, -1])

        await app.burst("r", "right_square_bracket", "4")
        await app.sees("1 of 2", "you played ✗ 2", "4 is not good enough")
        assert shown_moves(app) == [4]
        assert not re.search(r"★|Moves|Value", app.text) and not app.pane("game").model.marks
        await app.press("2")
        await app.sees("Try a move that has no ✗")
        await app.press("9")
        await app.sees("9 is good enough", "The review chose 1")
        await app.burst("enter", "h")
        await app.sees("2 of 2", "★ 9")
        await app.press("9")
        await app.sees("9 is the best move")
        await app.press("enter")
        await app.sees("You solved 1 of 2")


async def test_a_review_is_stored_until_its_game_is_deleted(launch, home, monkeypatch):
    search = Mock(wraps=predictions.review)
    monkeypatch.setattr(predictions, "review", search)
    stored = home / "games/reviews/lost.json"
    async with launch() as app:
        await open_loss_as_o(app, home)
        await app.until(stored.exists)
    async with launch() as app:
        await open_loss_as_o(app, home)
        assert search.call_count == 1
        (home / "games/lost.sgf").unlink()
        await app.press("g")
        assert not stored.exists()


async def test_gomoku_is_reviewed_by_keyboard_and_an_unfinished_game_goes_on(launch):
    async with launch(board="9x9", agent="lines") as app:
        await paste(app, "a1 i9 b1 i7 c1 g9 d1 e5", "accuracy")
        await app.burst("left", "right")
        await app.sees("Move 8, O e5: blunder", "★ e1 was needed to block", "★1")
        await app.burst("enter", "enter", "down", "enter")
        await app.sees("Variation: O to move", "Move 9, X e2")
        assert shown_moves(app)[7:] == [4, 13]
        await app.burst("escape", "escape", *"E1", "enter")
        await app.sees("X wins")
        assert moves(app)[7:] == [40, 4]


@pytest.mark.parametrize(("height", "ending"), [(1, "and 18 more."), (9, "i3 a4 and so on.")])
def test_a_line_is_never_cut_short_in_silence(height, ending):
    record = Record.of(Board.parse("9x9:6"), [80])
    cells = [*range(8, 28)]
    judgement = MoveJudgement(80, -1, -1, 40, 0, None, True, cells)
    text = wording.refutation(record, judgement, numpad=False, width=34, height=height)
    assert text.plain.startswith("This loses to i1 a2") and text.plain.endswith(ending)
    assert [span.style for span in text.spans[:2]] == ["bold $secondary", "bold $primary"]
