"""The chances of each result of a game, computed and not sampled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move
from tttac.game.tree import Tree, plies
from tttac.support.progress import report

SEATS = ("x", "o")
Moves = Callable[[NDArray], NDArray]
"""From the positions of one ply to a weight for each move. Even weights may be booleans."""


class OutcomeProbabilities(NamedTuple):
    win: float
    draw: float
    loss: float

    @property
    def expected_return(self) -> float:
        return self.win - self.loss


class TooManyLinesError(Exception):
    """The game branches too widely to follow."""


def any_move(positions: NDArray) -> NDArray:
    return np.asarray(positions == 0)


def is_turn_of(seat: str, positions: NDArray) -> bool:
    """For positions of one ply."""
    return bool(x_to_move(positions[:, 0])) == (seat == "x")


def seated(seat: str, own: Moves, other: Moves = any_move) -> Moves:
    """The moves of both sides, with `own` in a seat."""
    return lambda positions: (own if is_turn_of(seat, positions) else other)(positions)


class _Flow:
    """Probability pouring down from the empty board, ply by ply, into the three results."""

    def __init__(self) -> None:
        self.reach: NDArray = np.ones(1)
        self._won, self._drawn, self._ply = [0.0, 0.0], 0.0, 0

    def step(self, moves: NDArray, wins: NDArray, child: NDArray) -> None:
        """`child` indexes the positions of the next ply, and is negative at a game's end."""
        flow = moves * (self.reach / moves.sum(0, float))
        self._won[self._ply % 2] += float(flow[wins].sum())
        self._drawn += float(flow[(child < 0) & ~wins].sum())
        self.reach = np.bincount(child[child >= 0], flow[child >= 0])
        self._ply += 1

    def odds(self, seat: str) -> OutcomeProbabilities:
        win, loss = self._won if seat == "x" else self._won[::-1]
        return OutcomeProbabilities(*(float(f"{share:.12g}") for share in (win, self._drawn, loss)))


def odds_in(tree: Tree, moves: NDArray, seat: str) -> OutcomeProbabilities:
    """For a tree that is already built, with a weight for each of its moves."""
    flow, index = _Flow(), np.zeros(1, int)
    for layer in tree.layers:
        flow.step(moves[:, index], tree.wins[:, index], tree.child[:, index] - layer.stop)
        reached = np.flatnonzero(flow.reach)
        flow.reach, index = flow.reach[reached], reached + layer.stop
    return flow.odds(seat)


def odds_of(
    board: Board, moves: Moves, seat: str, fold: bool = False, widest: float = np.inf
) -> OutcomeProbabilities:
    """Follows only the moves that can be played, and gives up if a ply has over `widest`."""
    flow, weights = _Flow(), rules_of(board).empty

    def follow(positions: NDArray) -> NDArray:
        nonlocal weights
        report(np.count_nonzero(positions[:, 0]) / board.cells)
        weights = moves(positions)
        if np.count_nonzero(weights) > widest:
            raise TooManyLinesError
        return np.asarray(weights > 0)

    for ply in plies(board, rules_of(board).empty, follow, fold):
        flow.step(weights, ply.wins, ply.child)
    return flow.odds(seat)
