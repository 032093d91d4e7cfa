"""The levels in the chooser, the user's rating, and the suggested opponent."""

import json
import re

import pytest

import tttac
from tests.ui.play.playing import answered, finish, state
from tttac.evaluation.player_rating import neighbouring_level
from tttac.game.board import Board
from tttac.storage.levels import level_rating
from tttac.storage.preferences import load_preferences


def rating(level):
    return f"{level_rating(level, Board.parse('9x9')):.0f}"


async def test_a_newcomer_gets_an_even_match_on_a_large_board_and_a_choice_stays(launch):
    async with launch() as app:
        await app.sees("O medium")
        assert "rat" not in app.text
        await app.burst("b", *"9x9", "enter", "v")
        await app.sees("level10+20", rating("level10"), "hide the hints with z")
        assert re.search(rf"level2 +overlooks many.* suggested +{rating('level2')}", app.text)
        await app.press("escape")
        await app.sees(f"O level2 (rating {rating('level2')})", "Press z for a rated game")
        await app.burst("b", *"3x3", "enter")
        await app.sees("O medium")
        await app.burst("v", "enter", "b", *"9x9", "enter")
        await app.sees(f"O medium (rating {rating('level5')})")
    async with launch(board="6x6:4") as app:
        await app.sees("O medium")


@pytest.mark.parametrize(
    ("stored", "chosen"),
    [({}, False), ({"opponent": "hard"}, True), ({"scores": {"medium on 9x9:5": [1, 0, 0]}}, True)],
)
def test_an_opponent_that_was_chosen_in_the_last_release_stays(home, stored, chosen):
    home.mkdir()
    (home / "preferences.json").write_text(json.dumps({"opponent": "medium"} | stored))
    assert load_preferences().opponent_chosen == chosen


async def test_a_game_without_hints_changes_the_rating_once_and_suggests_a_level(launch):
    async with launch(agent="hard") as app:
        await app.burst("z", "5", "left_square_bracket", "right_square_bracket")
        await app.sees("Rated game")
    async with launch() as app:
        await finish(app)
        await app.sees("Your rating: ")
        result = state(app).game.result
        await app.sees(f"Your rating: {result.rating_after}", f"= play {result.next_opponent}")
        await app.burst("u", "ctrl+y", "equals_sign")
        await app.sees(f"O {result.next_opponent}", f"you (rating {result.rating_after})")
    entry = load_preferences().ratings["3x3"]
    assert (round(entry["rating"]), entry["games"]) == (result.rating_after, 1)
    assert result.rating_after != result.rating_before


@pytest.mark.parametrize(
    ("keys", "reason"),
    [("z z", "hints were shown"), ("j escape", "hints were shown"), ("u ctrl+y", "undo was used")],
)
async def test_help_makes_a_game_unrated_also_after_a_restart(launch, keys, reason):
    async with launch(agent="hard") as app:
        await app.burst("z", "5")
        await answered(app)
        await app.burst(*keys.split())
    async with launch() as app:
        await finish(app)
        await app.sees(f"Unrated: {reason}", "accuracy")
    assert load_preferences().ratings == {}


@pytest.mark.parametrize(
    ("name", "board", "after_a_win", "after_a_loss"),
    [
        ("medium", "3x3", "hard", "easy"),
        ("medium", "9x9", "level6", "level4"),
        ("level1", "3x3", "level2", None),
        ("level10", "9x9", None, "level9"),
        ("lines", "3x3", None, None),
    ],
)
def test_an_unrated_game_suggests_the_level_above_or_below(name, board, after_a_win, after_a_loss):
    opponent = tttac.load(name, board)
    suggestions = [neighbouring_level(opponent, score) for score in (1, 0.5, 0)]
    assert suggestions == [after_a_win, None, after_a_loss]
