from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import boards, position, unfinished
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import (
    format_position,
    format_stones,
    parse_position,
    read_positions,
)
from tttac.game.tree import game_tree
from tttac.support.errors import UserError


@given(unfinished(20))
def test_spelling_and_parsing_are_inverses(case):
    board, here = case
    assert np.array_equal(parse_position(format_position(here, board), board), here)


@pytest.mark.parametrize(
    "text",
    [
        "xo./.x./...",
        " X O . / . X . / . . . \r\n",
        "XO-/-X-/___",
        "|X|O|.|/|.|X|.|/|.|.|.|",
        "XO..X....",
        "XO./.X./.../",
    ],
)
def test_spellings_mean_the_same(text):
    assert np.array_equal(position(text), position("XO./.X./..."))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("O../.../...", "X moves first"),
        ("XX./.../...", "twice"),
        ("XXX/OOO/...", "both sides"),
        ("XXX/OO./O..", "after a win"),
        ("XXX/OO./...", "X has won"),
        ("XOX/XOO/OXX", "full"),
        ("X?./.../...", "'\\?' is not a cell"),
        ("X./.../....", "3 rows of 3"),
        ("", "0 cells"),
        ("." * 10**6, "at most"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_position_is_refused_by_name(text, cause):
    with pytest.raises(UserError, match=cause):
        position(text)


def test_exactly_the_reachable_positions_are_accepted():
    every_board = np.array(list(np.ndindex(*[3] * 9)), np.int8).T - 1
    accepted, _ = read_positions(format_stones(every_board, CLASSIC), CLASSIC)
    assert {tuple(p) for p in accepted.T} == {tuple(p) for p in game_tree(CLASSIC).positions.T}


@given(st.text() | st.text("XOxo./-_| \n", max_size=14))
def test_any_text_is_a_position_or_one_printable_line(text):
    try:
        assert parse_position(text, CLASSIC).shape == (9,)
    except UserError as error:
        assert str(error).isprintable()


@given(boards(20))
def test_a_board_is_read_back(board):
    assert Board.parse(str(board)) == board


@given(st.text() | st.text("0123456789xX:× ", max_size=8))
def test_any_text_is_a_board_or_a_user_error(text):
    with suppress(UserError):
        assert 9 <= Board.parse(text).cells <= 400


def test_k_defaults_to_the_shorter_side_or_five():
    assert [Board.parse(text).k for text in ("3x3", " 4 X 7 ", "15x15", "3x6:6")] == [3, 4, 5, 6]


@pytest.mark.parametrize("text", ["2x3", "21x21", "3x3:4", "9x9:7", "5x5:2", "five"])
def test_boards_out_of_range(text):
    with pytest.raises(UserError, match="board"):
        Board.parse(text)
