import numpy as np
import pytest

from tests.helpers import position
from tttac.agent.baselines import MinimaxPlayer, RandomPlayer
from tttac.evaluation.moves import move_values, reason
from tttac.game.board import CLASSIC, Board


@pytest.mark.parametrize(
    ("text", "cell", "words"),
    [
        ("XX./OO./...", 2, "wins"),
        ("XX./OO./...", 5, "misses a win"),
        ("XX./.O./...", 2, "blocks and threatens"),
        ("XX./.O./...", 8, "fails to block"),
        ("XO./.X./..O", 6, "forks"),
        ("X../.O./..X", 1, "stops a fork and threatens"),
        ("X../.O./..X", 2, "threatens and allows a fork"),
        (".../.../...", 4, "on 4 open lines"),
        ("XOX/XOO/OX.", 8, "fills the board"),
    ],
)
def test_reasons(text, cell, words):
    assert reason(position(text), cell, CLASSIC) == words


@pytest.mark.parametrize(("cell", "words"), [(2, "makes 3 of 5"), (14, "cuts off 2 of 5")])
def test_quiet_reasons_on_a_larger_board(cell, words):
    here = position("XX..../....../OO..../....../....../......", "6x6:5")
    assert reason(here, cell, Board(6, 6, 5)) == words


def test_move_values_are_for_the_mover():
    values = move_values(MinimaxPlayer(CLASSIC), position("XX./OO./..."))
    assert np.array_equal(
        values, [np.nan, np.nan, 1, np.nan, np.nan, 0, -1, -1, -1], equal_nan=True
    )


def test_against_a_fixed_opponent_a_move_value_includes_the_reply():
    # After cell 8, one of two random replies wins for O, and the other draws.
    values = move_values(MinimaxPlayer(CLASSIC), position("XX./OO./XO."), RandomPlayer(CLASSIC))
    assert (values[2], values[8]) == (1, -0.5)
