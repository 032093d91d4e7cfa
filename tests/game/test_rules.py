import numpy as np
import pyspiel
import pytest
import torch
from hypothesis import given

from tests.helpers import games, position, unfinished
from tttac.game.arrays import sample_from_cdf
from tttac.game.board import CLASSIC, Board
from tttac.game.lines import lines_of
from tttac.game.record import Record
from tttac.game.rules import Rules, rules_of
from tttac.game.symmetry import Symmetries, symmetry_permutations
from tttac.game.tree import NO_CHILD, game_tree, unique_positions
from tttac.support.errors import UserError


def test_the_known_counts_of_positions():
    tree, rules = game_tree(CLASSIC), rules_of(CLASSIC)
    cells, parents = (tree.played & (tree.child == NO_CHILD)).nonzero()
    finished = rules.play(tree.positions[:, parents], cells)[0]
    everything = np.concatenate([tree.positions, finished], 1)
    assert (len(unique_positions(everything)[0]), tree.size, tree.x_to_move.sum()) == (
        5478,
        4520,
        2423,
    )
    assert (
        len(unique_positions(Symmetries(rules.board, np.asarray).canonicalise(everything)[0])[0])
        == 765
    )
    assert tree.up_to_symmetry[0].shape[1] == 627


def test_every_3x3_position_agrees_with_openspiel():
    tree = game_tree(CLASSIC)
    states = {0: pyspiel.load_game("tic_tac_toe").new_initial_state()}
    for index in range(tree.size):
        state = states[index]
        assert state.legal_actions() == np.flatnonzero(tree.played[:, index]).tolist()
        for cell in state.legal_actions():
            child = states[tree.child[cell, index]] = state.child(cell)
            assert child.is_terminal() == (tree.child[cell, index] == NO_CHILD)
            assert child.returns()[state.current_player()] == tree.wins[cell, index]


@given(games(15))
def test_any_game_agrees_with_openspiel(record):
    board = record.board
    shape = {"m": board.columns, "n": board.rows, "k": board.k}
    state = pyspiel.load_game("mnk", shape).new_initial_state()
    for cell in record.moves:
        assert not state.is_terminal()
        state.apply_action(cell)
    assert state.is_terminal()
    assert state.returns()[0] == {"X": 1, "O": -1, None: 0}[record.winner]


@given(unfinished())
def test_finishing_cells_are_the_moves_that_win(case):
    board, here = case
    rules, free = rules_of(board), np.flatnonzero(here == 0)
    for side, marked in zip(
        (here, -here), lines_of(rules.board).winning_moves(here[:, None]), strict=True
    ):
        assert free[rules.play(side[:, None], free)[1]].tolist() == np.flatnonzero(marked).tolist()


@given(unfinished())
def test_torch_and_numpy_play_alike(case):
    board, here = case
    free = np.flatnonzero(here == 0)
    ours = rules_of(board).play(here[:, None], free)
    theirs = Rules(board, torch.as_tensor).play(torch.tensor(here[:, None]), torch.tensor(free))
    assert all(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=True))


@given(unfinished(20))
def test_all_images_of_a_position_have_one_standard_form(case):
    board, here = case
    standard, slots = Symmetries(board, np.asarray).canonicalise(
        here[symmetry_permutations(board)].T
    )
    assert (standard == standard[:, :1]).all()
    assert np.array_equal(standard[slots[:, 0], 0], here)


@pytest.mark.parametrize("noise", [0.0, 0.5, 1 - 2**-24])
def test_a_draw_never_lands_on_an_impossible_cell(noise):
    cumulative = np.array([[0], [0.3], [0], [0.7], [0]], np.float32).cumsum(0)
    assert sample_from_cdf(cumulative, np.array([noise], np.float32))[0] in (1, 3)


def test_a_record_winds_back_and_branches():
    record = Record(CLASSIC)
    for cell in (0, 3, 1, 4, 2):
        record.play(cell)
    assert (record.winner, record.winning_cells) == ("X", {0, 1, 2})
    with pytest.raises(UserError, match="over"):
        record.play(8)
    record.go_to(2)
    assert np.array_equal(record.position, position("X../O../..."))
    with pytest.raises(UserError, match="taken"):
        record.play(0)
    record.play(8)
    assert record.moves == [0, 3, 8]


def test_cell_names():
    assert [CLASSIC.cell_name(cell, numpad=True) for cell in (0, 4, 8)] == ["7", "5", "3"]
    assert Board(6, 7, 4).cell_name(15) == "b3"
