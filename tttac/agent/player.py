"""A player is anything that gives a policy and a value for a batch of positions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray, sample_from_cdf
from tttac.game.board import Board
from tttac.game.tree import Tree

_CELLS_PER_BATCH = 16_384  # A forward pass of this size fits in the processor's cache.


class Prediction(NamedTuple):
    policy: NDArray  # (cells, positions)
    value: NDArray  # (positions,), for the side to move


def evenly(chosen: NDArray) -> NDArray:
    """Return the uniform distribution over the cells that are True in a mask."""
    weights = chosen.astype(np.float32)
    return np.asarray(weights / weights.sum(0))


def greedy(policy: NDArray) -> NDArray:
    """Return the policy that plays the likeliest move, and breaks ties at random."""
    return evenly(policy == policy.max(0))


@dataclass(frozen=True, eq=False)
class Player(ABC):
    """A policy and a value for every position of one board."""

    board: Board
    samples: bool = field(default=False, kw_only=True)
    """Whether it samples its moves from its policy. If not, it plays the likeliest move."""
    gamma: float = field(default=1.0, kw_only=True)

    @abstractmethod
    def _predict(self, positions: NDArray) -> Prediction: ...

    @property
    def has_critic(self) -> bool:
        return False

    @property
    def symmetric(self) -> bool:
        """Whether rotating or reflecting a position does the same to its policy."""
        return False

    @property
    def size_independent(self) -> bool:
        """Whether it can also play on other boards with the same k."""
        return False

    @property
    def is_tabular(self) -> bool:
        """Whether it answers at once, without torch, a search or a user's code."""
        return False

    @property
    def may_vary(self) -> bool:
        """Whether it is a user's function, which may answer differently when it is asked again."""
        return False

    def as_trained(self) -> "Player":
        """Return the player without the changes that a level makes to the actor's policy."""
        return self

    def valued(self, policy: NDArray) -> NDArray:
        """Return the target policy: the one whose value the critic estimates."""
        return policy

    def by_reflex(self, positions: NDArray) -> NDArray:
        """For each position, whether the reflex gives the policy in place of the actor."""
        return np.zeros(positions.shape[1], bool)

    def predict(self, positions: NDArray) -> Prediction:
        """Return the policy and the value of unfinished positions: (cells, positions)."""
        batch_size = _CELLS_PER_BATCH // self.board.cells
        policies = []
        values = []
        for start in range(0, positions.shape[1], batch_size):
            batch = np.ascontiguousarray(positions[:, start : start + batch_size])
            policy, value = self._predict(batch)
            policies.append(policy)
            values.append(value)
        return Prediction(np.concatenate(policies, 1), np.concatenate(values))

    def predict_all(self, tree: Tree) -> Prediction:
        """Return the policy and the value of every position in a tree."""
        return self.predict(tree.positions)

    def choices(self, positions: NDArray) -> NDArray:
        """Return the probabilities with which it really moves in these positions."""
        return self.choices_by(self.predict(positions).policy)

    def choices_by(self, policy: NDArray) -> NDArray:
        """Return the probabilities with which it really moves, given its policy."""
        return policy if self.samples else greedy(policy)

    def move(self, positions: NDArray, generator: np.random.Generator) -> NDArray:
        """Choose a cell in each position."""
        noise = generator.random(positions.shape[1:], np.float32)
        return sample_from_cdf(self.choices(positions).cumsum(0), noise)
