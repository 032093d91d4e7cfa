import numpy as np
import pytest

from tests.helpers import position
from tttac.agent.baselines import MinimaxPlayer, RandomPlayer
from tttac.evaluation.moves import move_values, reason
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.movelist import read_moves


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


@pytest.mark.parametrize(
    ("moves", "move", "words"),
    [
        ("d5 a1 e5 i1", "f5", "makes an open three"),
        ("d5 a1 e5 i1", "g5", "makes an open three"),
        ("d5 c5 e5 i1", "f5", "makes 3 of 5"),
        ("a5 a1 b5 i1", "c5", "makes 3 of 5"),
        ("d5 c5 e5 i1 f5 a1", "g5", "makes a four"),
        ("d5 a1 e5 i1 f5 a9", "h5", "makes a four"),
        ("d5 a1 e5 i1 f5 a9", "g5", "makes an open four"),
        ("d5 a1 e5 i1 f3 a9 f4 i9", "f5", "makes a double three"),
        ("c5 b5 d5 i1 e5 a9 f3 i9 f4 a1", "f5", "makes a four-three"),
        ("c5 b5 d5 f1 e5 a9 f3 i9 f4 a1 f2 i1", "f5", "makes a double four"),
        ("a5 a1 c5 i1 e5 a9 g5 i9", "d5", "makes a double four"),
        ("d5 a1 e5 i1 f5", "g5", "blocks an open three"),
        ("d5 a1 e5 i1 f5", "a9", "ignores an open three"),
        ("d5 c5 e5 i1 f5 a1 g5", "h5", "blocks a four"),
        ("d5 c5 e5 i1 f5 a1 g5", "a9", "ignores a four"),
        ("d5 a1 e5 i1 f5 a9 g5", "h5", "blocks only one"),
        ("d5 a1 e5 i1 f3 a9 f4", "f5", "stops a double three"),
    ],
)
def test_gomoku_moves_have_the_players_names(moves, move, words):
    board = Board(9, 9, 5)
    assert reason(position(moves, board), read_moves(move, board)[0], board) == words


def test_with_four_in_a_row_the_threats_have_one_stone_less():
    board = Board(7, 7, 4)
    assert reason(position("c4 a1 d4 g1", board), 25, board) == "makes an open three"


def test_move_values_are_for_the_mover():
    values = move_values(MinimaxPlayer(CLASSIC), position("XX./OO./..."))
    assert np.array_equal(
        values, [np.nan, np.nan, 1, np.nan, np.nan, 0, -1, -1, -1], equal_nan=True
    )


def test_against_a_fixed_opponent_a_move_value_includes_the_reply():
    # After cell 8, one of two random replies wins for O, and the other draws.
    values = move_values(MinimaxPlayer(CLASSIC), position("XX./OO./XO."), RandomPlayer(CLASSIC))
    assert (values[2], values[8]) == (1, -0.5)
