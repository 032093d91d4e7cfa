"""The probabilities of a win, a draw and a loss, summed over every possible game."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move
from tttac.game.tree import Tree, plies
from tttac.support.progress import report

SEATS = ("x", "o")
MoveWeights = Callable[[NDArray], NDArray]
"""A function from the positions of one ply to a weight for each move. Weights may be booleans."""


class OutcomeProbabilities(NamedTuple):
    win: float
    draw: float
    loss: float

    @property
    def expected_return(self) -> float:
        return self.win - self.loss


class TooManyLinesError(Exception):
    """There are too many possible games to follow them all."""


def any_move(positions: NDArray) -> NDArray:
    return np.asarray(positions == 0)


def is_turn_of(seat: str, positions: NDArray) -> bool:
    """All the positions must be of the same ply."""
    return bool(x_to_move(positions[:, 0])) == (seat == "x")


def seated(seat: str, own: MoveWeights, other: MoveWeights = any_move) -> MoveWeights:
    """The moves of both sides: `own` plays in the given seat, and `other` in the other one."""

    def moves(positions: NDArray) -> NDArray:
        return own(positions) if is_turn_of(seat, positions) else other(positions)

    return moves


class _StateDistribution:
    """The probability of each position of the current ply, and of each result so far."""

    def __init__(self) -> None:
        self.probabilities: NDArray = np.ones(1)  # The first ply has only the empty board.
        self._ply = 0
        self._won = dict.fromkeys(SEATS, 0.0)
        self._drawn = 0.0

    def step(self, moves: NDArray, wins: NDArray, child: NDArray) -> None:
        """`child` indexes the positions of the next ply, and is negative at a game's end."""
        move_probabilities = moves * (self.probabilities / moves.sum(0, float))
        continues = child >= 0
        mover = SEATS[self._ply % 2]
        self._won[mover] += float(move_probabilities[wins].sum())
        self._drawn += float(move_probabilities[~continues & ~wins].sum())
        self.probabilities = np.bincount(child[continues], move_probabilities[continues])
        self._ply += 1

    def outcomes(self, seat: str) -> OutcomeProbabilities:
        other_seat = "o" if seat == "x" else "x"
        shares = (self._won[seat], self._drawn, self._won[other_seat])
        # Without rounding, a certain result could be 0.9999999999999999.
        return OutcomeProbabilities(*(float(f"{share:.12g}") for share in shares))


def outcomes_against_random(tree: Tree, policy: NDArray, seat: str) -> OutcomeProbabilities:
    """For a game tree that is already built, with the policy in each of its positions."""
    is_own_turn = tree.x_to_move == (seat == "x")
    moves = np.where(is_own_turn, policy, tree.played)
    distribution = _StateDistribution()
    indexes = np.zeros(1, int)  # the positions of this ply that can be reached
    for layer in tree.layers:
        child = tree.child[:, indexes] - layer.stop
        distribution.step(moves[:, indexes], tree.wins[:, indexes], child)
        reached = np.flatnonzero(distribution.probabilities)
        distribution.probabilities = distribution.probabilities[reached]
        indexes = reached + layer.stop
    return distribution.outcomes(seat)


def outcomes_of(
    board: Board,
    moves: MoveWeights,
    seat: str,
    up_to_symmetry: bool = False,
    most_moves: float = np.inf,
) -> OutcomeProbabilities:
    """Follow only the moves that can be played. Give up if one ply has over `most_moves`."""
    distribution = _StateDistribution()
    weights = rules_of(board).empty

    def follow(positions: NDArray) -> NDArray:
        nonlocal weights
        report(np.count_nonzero(positions[:, 0]) / board.cells)
        weights = moves(positions)
        if np.count_nonzero(weights) > most_moves:
            raise TooManyLinesError
        return np.asarray(weights > 0)

    for ply in plies(board, rules_of(board).empty, follow, up_to_symmetry):
        distribution.step(weights, ply.wins, ply.child)
    return distribution.outcomes(seat)
