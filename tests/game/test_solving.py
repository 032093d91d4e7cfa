import numpy as np
import pyspiel
import pytest
from hypothesis import assume, given
from open_spiel.python.algorithms.minimax import alpha_beta_search

from tests.helpers import position, unfinished
from tttac.agent.player import evenly
from tttac.game.board import CLASSIC, Board
from tttac.game.solvers.minimax import minimax, optimal_moves
from tttac.game.solvers.proof import Proof, Prover
from tttac.game.tree import Tree, game_tree

TREE = game_tree(CLASSIC)


def test_some_move_is_wrong_in_3191_positions():
    assert (TREE.played & ~optimal_moves(CLASSIC)).any(0).sum() == 3191


@pytest.mark.parametrize(("as_x", "best"), [(True, 0.9948), (False, 0.9249)])
def test_the_best_possible_return_against_random(as_x, best):
    def summarise(q, layer):
        played = TREE.played[:, layer]
        own = TREE.x_to_move[layer] == as_x
        return np.where(own, np.where(played, q, -2).max(0), (evenly(played) * q).sum(0))

    assert abs(TREE.backward_induction(summarise, 1.0)[1][0]) == pytest.approx(best, abs=5e-5)


def test_the_two_solvers_agree_on_every_3x3_move():
    search, (q, _) = Prover(CLASSIC), minimax(TREE, 0.5)
    for index, here in enumerate(TREE.positions.T):
        proofs = search.solve(here).moves
        assert {c: p.value(0.5) for c, p in proofs.items()} == {
            c: q[c, index] for c in np.flatnonzero(here == 0)
        }


@given(unfinished(5))
def test_the_two_solvers_agree_on_endgames(case):
    board, here = case
    assume((here == 0).sum() <= 9)
    q = minimax(Tree(board, here), 0.5)[0][:, 0]
    assert all(p.value(0.5) == q[cell] for cell, p in Prover(board).solve(here).moves.items())


@pytest.mark.parametrize("opening", [(0, 1), (4, 0), (4, 1), (0, 4, 8), (1, 7)])
def test_outcomes_agree_with_openspiel(opening):
    game, index = pyspiel.load_game("tic_tac_toe"), 0
    state = game.new_initial_state()
    for cell in opening:
        state.apply_action(cell)
        index = TREE.child[cell, index]
    assert minimax(TREE, 1.0)[1][index] == alpha_beta_search(game, state)[0]


def test_known_results_of_empty_boards():
    assert Prover(Board(4, 4, 4)).solve(np.zeros(16, np.int8)).best == Proof(0, 16)
    assert Prover(Board(3, 4, 3)).solve(np.zeros(12, np.int8)).best.outcome == 1


def test_a_search_cut_short_claims_only_what_it_proved():
    board = Board(9, 9, 5)
    assert Prover(board).solve(np.zeros(81, np.int8), seconds=0).best is None
    won = position("/".join(["XXXX.....", "OOOO.....", *["." * 9] * 7]), board)
    assert Prover(board).solve(won, seconds=0).best == Proof(1, 1)
