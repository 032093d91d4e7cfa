"""Players: anything that has an opinion of a batch of positions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray, sample_from_cdf
from tttac.game.board import Board
from tttac.game.tree import Tree

_CELLS_AT_ONCE = 16_384  # keeps a forward pass in the processor's cache


class Prediction(NamedTuple):
    policy: NDArray  # (cells, positions)
    value: NDArray  # (positions,), for the side to move


def evenly(chosen: NDArray) -> NDArray:
    """Equal probabilities over the chosen cells."""
    shares = chosen.astype(np.float32)
    return np.asarray(shares / shares.sum(0))


def greedy(policy: NDArray) -> NDArray:
    """The likeliest move, with ties shared."""
    return evenly(policy == policy.max(0))


@dataclass(frozen=True, eq=False)
class Player(ABC):
    """A policy and a value for every position of one board."""

    board: Board
    samples: bool = field(default=False, kw_only=True)
    """Whether it draws its moves from its policy, rather than play the likeliest."""
    gamma: float = field(default=1.0, kw_only=True)

    @abstractmethod
    def _predict(self, positions: NDArray) -> Prediction: ...

    @property
    def has_critic(self) -> bool:
        return False

    @property
    def symmetric(self) -> bool:
        """Whether its policy turns with the board."""
        return False

    @property
    def size_independent(self) -> bool:
        """Whether it can also play other boards with the same k."""
        return False

    @property
    def is_tabular(self) -> bool:
        """Whether it answers at once, without torch, a search or a user's code."""
        return False

    @property
    def may_vary(self) -> bool:
        """Whether it is a user's function, which may answer differently when it is asked again."""
        return False

    def valued(self, policy: NDArray) -> NDArray:
        """The policy whose value its critic estimates."""
        return policy

    def by_reflex(self, positions: NDArray) -> NDArray:
        """For each position, whether the reflex, and not the actor, gives the policy."""
        return np.zeros(positions.shape[1], bool)

    def predict(self, positions: NDArray) -> Prediction:
        """Its opinion of unfinished positions, given as (cells, positions)."""
        size = _CELLS_AT_ONCE // self.board.cells
        parts = [
            self._predict(np.ascontiguousarray(positions[:, at : at + size]))
            for at in range(0, positions.shape[1], size)
        ]
        return Prediction(*(np.concatenate(part, -1) for part in zip(*parts, strict=True)))

    def predict_all(self, tree: Tree) -> Prediction:
        """Its opinion of every position in a tree."""
        return self.predict(tree.positions)

    def choices(self, positions: NDArray) -> NDArray:
        """The probabilities with which it really moves."""
        return self.choices_by(self.predict(positions).policy)

    def choices_by(self, policy: NDArray) -> NDArray:
        return policy if self.samples else greedy(policy)

    def move(self, positions: NDArray, generator: np.random.Generator) -> NDArray:
        noise = generator.random(positions.shape[1:], np.float32)
        return sample_from_cdf(self.choices(positions).cumsum(0), noise)
