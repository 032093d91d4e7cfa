"""Perfect play on small boards, by minimax over the whole game tree."""

from functools import cache

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.tree import Tree, game_tree

_BELOW_ANY_VALUE = -2


def minimax(tree: Tree, gamma: float) -> tuple[NDArray, NDArray]:
    """Return Q and V under perfect play: ±γ^(d−1) for a win or loss in d moves, 0 for a draw."""

    def best_q(q: NDArray, layer: slice) -> NDArray:
        legal_q = np.where(tree.played[:, layer], q, _BELOW_ANY_VALUE)
        return np.asarray(legal_q.max(0))

    return tree.backward_induction(best_q, gamma)


@cache
def optimal_q(board: Board) -> NDArray:
    """Return Q under perfect play for every position of the whole game: (cells, positions).

    The sign is the outcome, a faster win has a larger value, and an occupied cell has −∞.
    """
    tree = game_tree(board)
    q, _ = minimax(tree, gamma=0.5)
    return np.where(tree.played, q, -np.inf)


@cache
def optimal_moves(board: Board) -> NDArray:
    """Return a mask of the moves that reach the best possible outcome: (cells, positions)."""
    outcomes = np.sign(optimal_q(board))
    is_optimal: NDArray = game_tree(board).played & (outcomes == outcomes.max(0))
    return is_optimal
