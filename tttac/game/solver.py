"""Perfect play on small boards, by minimax over the whole game tree."""

from functools import cache

import numpy as np

from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.tree import Tree, whole_game

_BELOW_ANY_VALUE = -2


def minimax(tree: Tree, gamma: float) -> tuple[Host, Host]:
    """Return Q and V under perfect play: ±γ^(d−1) for a win or loss in d moves, 0 for a draw."""

    def best_q(q: Host, layer: slice) -> Host:
        legal_q = np.where(tree.played[:, layer], q, _BELOW_ANY_VALUE)
        return np.asarray(legal_q.max(0))

    return tree.back_up(best_q, gamma)


@cache
def solved(board: Board) -> Host:
    """Return Q under perfect play for every position of the whole game: (cells, positions).

    The sign is the outcome, a faster win has a larger value, and an occupied cell has −∞.
    """
    tree = whole_game(board)
    q, _ = minimax(tree, gamma=0.5)
    return np.where(tree.played, q, -np.inf)


@cache
def optimal_moves(board: Board) -> Host:
    """Return a mask of the moves that reach the best possible outcome: (cells, positions)."""
    outcomes = np.sign(solved(board))
    is_optimal: Host = whole_game(board).played & (outcomes == outcomes.max(0))
    return is_optimal
