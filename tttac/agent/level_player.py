"""One network at many strengths. A level changes how moves are sampled from the actor's policy."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from tttac.agent.network_player import NetworkPlayer
from tttac.agent.player import Prediction, evenly
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.tree import Tree

_NEAR = 2  # A cell is near a stone if it is at most this many rows and columns away.


class Sampling(NamedTuple):
    temperature: float = 1.0
    """The logits are divided by this. A higher temperature gives weak moves more probability."""
    cutoff: float = 0.0
    """A move is never played if it is less likely than this share of the likeliest move."""
    alertness: float | None = None
    """For a level that plays like a person: the probability of seeing a win or a needed block."""


@dataclass(frozen=True, eq=False)
class LevelPlayer(NetworkPlayer):
    sampling: Sampling = field(default=Sampling(), kw_only=True)

    @classmethod
    def of(cls, player: NetworkPlayer, board: Board, sampling: Sampling) -> "LevelPlayer":
        network = player.network
        gamma = player.gamma
        return cls(board, network, player.table, samples=True, gamma=gamma, sampling=sampling)

    def as_trained(self) -> NetworkPlayer:
        return NetworkPlayer(self.board, self.network, self.table, gamma=self.gamma)

    def _predict(self, positions: NDArray) -> Prediction:
        return self._at_this_level(super()._predict(positions), positions)

    def predict_all(self, tree: Tree) -> Prediction:
        return self._at_this_level(self.as_trained().predict_all(tree), tree.positions)

    def _at_this_level(self, prediction: Prediction, positions: NDArray) -> Prediction:
        temperature, cutoff, alertness = self.sampling
        if self.sampling == Sampling():
            return prediction
        # Raising probabilities to the power 1/T is the same as dividing their logits by T.
        weights = (prediction.policy / prediction.policy.max(0)) ** (1 / temperature)
        weights *= weights >= cutoff
        if alertness is None:
            return Prediction(weights / weights.sum(0), prediction.value)
        policy = _like_a_person(weights, positions, self.board, alertness)
        return Prediction(policy, prediction.value)


def _like_a_person(weights: NDArray, positions: NDArray, board: Board, alertness: float) -> NDArray:
    """Return a policy that plays near the stones, and that can overlook a win or a block."""
    is_free = positions == 0
    is_near = _within(_NEAR, ~is_free, board)
    is_likeliest = weights == weights.max(0)
    weights = weights * (is_near | is_likeliest | is_free.all(0))
    policy = weights / weights.sum(0)

    wins, blocks = lines_of(board).winning_moves(positions)
    urgent_cells = np.where(wins.any(0), wins, blocks)
    is_urgent = urgent_cells.any(0)
    urgent_cells = urgent_cells[:, is_urgent]
    # Someone who overlooks the urgent cell goes on building beside their own stones.
    beside_own_stones = _within(1, positions > 0, board) & is_free
    careless_cells = beside_own_stones[:, is_urgent] & ~urgent_cells
    careless_cells = np.where(careless_cells.any(0), careless_cells, urgent_cells)
    seen = alertness * evenly(urgent_cells)
    overlooked = (1 - alertness) * evenly(careless_cells)
    policy[:, is_urgent] = seen + overlooked
    return np.asarray(policy)


def _within(distance: int, stones: NDArray, board: Board) -> NDArray:
    """Return a mask of the cells within a distance of any of the stones: (cells, positions)."""
    stones_nearby = _neighbours(board, distance) @ stones.astype(np.float32)
    return np.asarray(stones_nearby > 0)


@cache
def _neighbours(board: Board, distance: int) -> NDArray:
    """Return 1 for each pair of cells that are within a distance: (cells, cells)."""
    rows, columns = np.divmod(np.arange(board.cells), board.columns)
    rows_apart = np.abs(rows - rows[:, None])
    columns_apart = np.abs(columns - columns[:, None])
    return np.asarray(np.maximum(rows_apart, columns_apart) <= distance, np.float32)
