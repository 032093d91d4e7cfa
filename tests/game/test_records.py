import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import games
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.reading import open_game, read_game
from tttac.game.formats.sgf import write_sgf
from tttac.game.record import Game, Record
from tttac.support.errors import UserError

GOMOKU = Board(15, 15, 5)
PSQ = "Piskvorky 20x15, 11:11, 0\r\n8,8,0\r\n20,1,350\r\n1,15,7\r\nann.exe\r\nbo.exe\r\n-1\r\n"


@given(games(20), st.data())
def test_sgf_gives_back_any_game_from_any_set_up_position(whole, data):
    ply = data.draw(st.integers(0, whole.ply - 1))
    record = Record.of(whole.board, whole.moves[ply:], whole.positions[ply])
    record.go_to(0)
    back = read_game(write_sgf(Game(record, "a]b\\ (;é", "hard+1s", "2027-01-31")))
    assert back[1:] == ("a]b\\ (;é", "hard+1s", "2027-01-31")
    assert (back.record.board, back.record.moves) == (whole.board, record.moves)
    assert np.array_equal(back.record.position, whole.position)


def test_sgf_is_written_as_other_programs_expect_it():
    text = write_sgf(Game(Record.of(Board(3, 4, 3), [1, 4, 2, 5, 3])))
    for part in "(;FF[4]", "GM[4]", "SZ[4:3]", "RU[3 in a row]", "RE[B+]", ";B[ba];W[ab]":
        assert part in text


def test_sgf_follows_the_main_line_and_ignores_comments():
    game = read_game("junk\n(;GM[4]RU[0]C[a (;B[aa\\]]\r\n;B[hh](;W[ia];B[ao])(;W[bb]))")
    assert (game.record.board, game.record.moves) == (GOMOKU, [112, 8, 210])


def test_a_piskvork_record_counts_from_one_with_the_width_first():
    game = read_game(PSQ)
    assert (game.record.board, game.record.moves) == (Board(15, 20, 5), [147, 19, 280])
    assert (game.x, game.o) == ("ann.exe", "bo.exe")


def test_a_file_and_its_pasted_text_are_the_same_game(tmp_path):
    text = "# round 1\n1. H8 I9\n2. G7\n"
    (tmp_path / "g.txt").write_text(text, "utf-8-sig")
    for source in "g.txt", tmp_path / "g.txt", text, "h8i9g7", [112, 128, 96]:
        assert open_game(source, GOMOKU).record.moves == [112, 128, 96]


@pytest.mark.parametrize(
    ("text", "board", "cause"),
    [
        ("(;GM[1]SZ[19];B[dd])", None, "game of Go"),
        ("(;GM[4]RU[Renju];B[hh])", None, "Renju"),
        ("(;GM[4]RU[1];B[hh])", None, "exactly five"),
        ("(;GM[4]SZ[25];B[hh])", None, "sides run from 3 to 20"),
        ("(;GM[4];B[hh])", Board(9, 9, 5), "played on 15x15:5, not on 9x9:5"),
        ("(;GM[4];B[hh])", Board(15, 15, 4), "played on 15x15:5"),
        ("(;GM[4];B[hh];B[ii])", None, "move 2 is out of turn"),
        ("(;GM[4];B[hh];W[])", None, "pass"),
        ("(;GM[4];B[hh];W[hh])", None, "move 2, h8: that cell is taken"),
        ("(;GM[4];B[hh];AB[aa])", None, "after move 1"),
        ("(;GM[4]AB[aa:ab])", None, "twice in a row"),
        ("(;GM[4];B[hh]", None, "damaged SGF"),
        ("(;GM[4];B[hh])(;GM[4])", None, "2 games: choose one with --game N"),
        (PSQ + "1,Renju\n", None, "Renju"),
        (PSQ.replace("20,1,", "21,1,"), None, "move 2, 21,1, is not on board"),
        (PSQ.replace("20,1,", "2o,1,"), None, "move 2, '2o,1,350'"),
        (PSQ, CLASSIC, "not on 3x3"),
        ("5 1", GOMOKU, "only on 3x3"),
        ("nowhere.sgf", None, "no such file"),
        (".", None, "cannot read"),
        ("two\nlines", None, "not SGF"),
        ("(;" * 10**6, None, "at most"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_game_that_is_not_ours_is_refused_with_the_reason(text, board, cause):
    with pytest.raises(UserError, match=cause):
        open_game(text, board)


@given(
    st.lists(
        st.sampled_from([*";()[]:", "B[aa]", "W[b]", "AB[ab:]", "SZ[4]", "SZ[:]", "RU[9inarow]"])
    )
)
def test_any_sgf_is_a_game_or_a_user_error(parts):
    try:
        assert read_game(f"(;{''.join(parts)})").record.ply <= 1
    except UserError as error:
        assert str(error).isprintable()
