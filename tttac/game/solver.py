"""Perfect play, by backward induction over a tree."""

from functools import cache

import numpy as np

from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.tree import Tree, whole_game


def minimax(tree: Tree, gamma: float) -> tuple[Host, Host]:
    """Q and V under perfect play: ±γ^(d−1) for a game that ends in d plies, and 0 for a draw."""
    return tree.back_up(lambda q, layer: np.where(tree.played[:, layer], q, -2).max(0), gamma)


@cache
def solved(board: Board) -> Host:
    """Q of the whole game: its sign is the outcome, a faster win is larger, a taken cell is −∞."""
    tree = whole_game(board)
    return np.where(tree.played, minimax(tree, 0.5)[0], -np.inf)


@cache
def optimal_moves(board: Board) -> Host:
    """The moves that keep the outcome, in every position of the whole game."""
    outcomes = np.sign(solved(board))
    keeps: Host = whole_game(board).played & (outcomes == outcomes.max(0))
    return keeps
