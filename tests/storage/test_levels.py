import numpy as np
import pytest

import tttac
from benchmarks.tricks import straight_rows, unanswered, wins_by_rote
from tttac.evaluation.exact.greedy_strength import CompleteStrength
from tttac.evaluation.exact.losing_lines import can_lose, find_defeat
from tttac.evaluation.exact.mistakes import find_mistakes
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.movelist import read_moves
from tttac.game.lines import lines_of
from tttac.game.solvers.minimax import minimax, optimal_moves
from tttac.game.tree import game_tree
from tttac.storage.files import BUNDLED
from tttac.storage.levels import level_file
from tttac.storage.names import LEVELS

TREE = game_tree(CLASSIC)
WINS, DANGERS = lines_of(CLASSIC).winning_moves(TREE.positions)


def possible(level):
    return tttac.load(level).player.choices(TREE.positions) > 0


def test_hard_varies_and_never_errs_or_passes_over_a_win():
    moves = possible("hard")
    assert not (moves & ~optimal_moves(CLASSIC)).any()
    assert not (moves & ~WINS & WINS.any(0)).any()
    assert moves[:, 0].sum() > 1
    assert (moves.sum(0) > 1).mean() > 0.2


def test_hard_still_blocks_when_it_is_lost():
    assert not (possible("hard") & ~DANGERS & DANGERS.any(0) & ~WINS.any(0)).any()


def test_mediums_critic_does_not_discount_a_forced_win_away():
    medium, wins = tttac.load("medium").player, minimax(TREE, 1.0)[1] > 0
    assert medium.gamma >= 0.9
    assert medium.predict_all(TREE).value[wins & ~WINS.any(0)].mean() > 0.35


def test_medium_wins_and_blocks_but_can_be_beaten():
    moves = possible("medium")
    assert not (moves & ~WINS & WINS.any(0)).any()
    assert not (moves & ~DANGERS & (DANGERS.sum(0) == 1) & ~WINS.any(0)).any()
    assert find_defeat(tttac.load("medium").player, "o")


@pytest.mark.parametrize("seat", ["x", "o"])
def test_the_levels_are_clearly_ordered(seat):
    returns = [
        CompleteStrength(tttac.load(level).player).sampled_return(seat)
        for level in ("easy", "medium", "hard")
    ]
    assert (np.diff(returns) > 0.04).all()


@pytest.mark.parametrize(
    "board", ["4x5:3", "7x6:4", "9x9:4", "8x8:5", "10x9:5", "13x13:5", "11x11:6"]
)
def test_matches_order_the_levels_on_larger_boards(board):
    assert tttac.load("medium", board).match("easy", games=60).score > 0.6
    assert tttac.load("hard", board).match("medium", games=60).score > 0.55


@pytest.mark.parametrize("board", ["3x15:3", "4x4", "6x9:4", "7x8:5", "15x15:5"])
def test_hard_takes_wins_and_blocks_on_any_board(board):
    assert find_mistakes(tttac.load("hard", board).player, 1000) == []


@pytest.mark.parametrize(
    ("board", "score"), [("4x5:4", 0.48), ("6x7:4", 0.6), ("7x8:5", 0.54), ("15x15:5", 0.85)]
)
def test_hard_holds_its_own_against_the_line_player(board, score):
    assert tttac.load("hard", board).match("lines", games=200).score > score


def test_every_board_has_its_networks_and_every_network_a_board():
    sides = range(3, 21)
    boards = [Board(r, c, k) for r in sides for c in sides for k in range(3, min(max(r, c), 6) + 1)]
    assert {level_file(level, board) for level in LEVELS for board in boards} == {
        *BUNDLED.iterdir()
    }


@pytest.mark.parametrize("board", ["7x7:4", "9x9:4", "15x15:4", "9x9:5", "10x14:5", "9x12:6"])
def test_hard_answers_an_open_row_anywhere(board):
    hard = tttac.load("hard", board).player
    assert unanswered(hard).mean() <= 0.005
    assert not straight_rows(hard).any()


@pytest.mark.parametrize(
    ("board", "moves", "answers"),
    [("9x9:5", "c1 e5 d1 e6 e1", "b1 f1"), ("9x9:4", "f3 a9 g4", "e2 h5")],
)
def test_hard_stops_the_tricks_that_once_beat_it(board, moves, answers):
    hard = tttac.load("hard", board)
    assert {*np.flatnonzero(hard.analyze(moves).policy)} <= {*read_moves(answers, hard.board)}


def test_hard_is_unbeatable_on_4x4_however_it_varies():
    hard = tttac.load("hard", "4x4").player
    assert not any(can_lose(hard, seat, hard.choices) for seat in "xo")


def test_a_memorised_game_seldom_beats_hard_again():
    hard = tttac.load("hard", "15x15:5").player
    moves = "i5 j6 h5 i7 k5 j5 j7 k7 l8 j8 k8 i4 k9 h7 j10 k10 l10 i10 m10"
    replays = np.array(read_moves(moves, hard.board))[:, None].repeat(200, 1)
    assert wins_by_rote(hard, replays).mean() < 0.05
