"""Players: anything that has an opinion of a batch of positions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from tttac.agent.network import Network, Outputs, linear
from tttac.game.arrays import Array, Host, cast, draw, library
from tttac.game.board import Board
from tttac.game.rules import Rules, rules_of
from tttac.game.tree import Tree

_CELLS_AT_ONCE = 16_384  # keeps a forward pass in the processor's cache


class Opinion(NamedTuple):
    policy: Host  # (cells, positions)
    value: Host  # (positions,), for the side to move


Thinker = Callable[[Array], Opinion]


def evenly(chosen: Array) -> Array:
    """Equal probabilities over the chosen cells."""
    shares = cast(chosen, "float32")
    return shares / shares.sum(0)


def greedy(policy: Array) -> Array:
    """The likeliest move, with ties shared."""
    return evenly(policy == library(policy).amax(policy, 0))


@dataclass(frozen=True, eq=False)
class Player(ABC):
    """A policy and a value for every position of one board."""

    board: Board
    samples: bool = field(default=False, kw_only=True)
    """Whether it draws its moves from its policy, rather than play the likeliest."""
    gamma: float = field(default=1.0, kw_only=True)

    @abstractmethod
    def _think(self, positions: Host) -> Opinion: ...

    def thinker_on(self, rules: Rules) -> Thinker | None:
        """Its opinion of positions that live where `rules` do; None if it needs the host."""
        return None

    @property
    def has_critic(self) -> bool:
        return False

    @property
    def symmetric(self) -> bool:
        """Whether its policy turns with the board."""
        return False

    @property
    def travels(self) -> bool:
        """Whether it can also play other boards with the same k."""
        return False

    def valued(self, policy: Host) -> Host:
        """The policy whose value its critic estimates."""
        return policy

    def think(self, positions: Host) -> Opinion:
        """Its opinion of unfinished positions, given as (cells, positions)."""
        size = _CELLS_AT_ONCE // self.board.cells
        parts = [
            self._think(np.ascontiguousarray(positions[:, at : at + size]))
            for at in range(0, positions.shape[1], size)
        ]
        return Opinion(*(np.concatenate(part, -1) for part in zip(*parts, strict=True)))

    def survey(self, tree: Tree) -> Opinion:
        """Its opinion of every position in a tree."""
        return self.think(tree.positions)

    def choices(self, positions: Host) -> Host:
        """The probabilities with which it really moves."""
        return np.asarray(self.choices_by(self.think(positions).policy))

    def choices_by(self, policy: Array) -> Array:
        return policy if self.samples else greedy(policy)

    def move(self, positions: Host, generator: np.random.Generator) -> Host:
        noise = generator.random(positions.shape[1], np.float32)
        return np.asarray(draw(self.choices(positions).cumsum(0), noise))


@dataclass(frozen=True, eq=False)
class NetworkPlayer(Player):
    """Frozen weights. A level reshapes the policy with `temperature` and `cutoff`."""

    network: Network
    weights: Mapping[str, Host]
    epsilon: float = 0.0
    temperature: float = 1.0
    cutoff: float = 0.0
    """Moves less likely than this share of the likeliest are never played."""

    @property
    def has_critic(self) -> bool:
        return True

    @property
    def symmetric(self) -> bool:
        return self.network.symmetric

    @property
    def travels(self) -> bool:
        return self.network.per_cell

    def valued(self, policy: Host) -> Host:
        return np.asarray(policy if self.network.actor else greedy(policy))  # Q is off-policy

    def _think(self, positions: Host) -> Opinion:
        return self.thinker_on(rules_of(self.board))(positions)

    def thinker_on(self, rules: Rules) -> Thinker:
        network, encode = self.network, self.network.encoder(rules)
        layer = partial(linear, {name: rules.place(x) for name, x in self.weights.items()})
        return lambda at: self._reshaped(network.forward(layer, encode(at), self.epsilon))

    def _reshaped(self, outputs: Outputs) -> Opinion:
        xp, policy, logs = library(outputs.policy), outputs.policy, outputs.log_policy
        if self.cutoff or self.temperature != 1:
            policy = xp.exp((logs - xp.amax(logs, 0)) / self.temperature)
            policy *= policy >= self.cutoff
            policy /= policy.sum(0)
        return Opinion(policy, outputs.value.clip(-1, 1))

    def survey(self, tree: Tree) -> Opinion:
        if not (self.symmetric and self.board.listable):
            return super().survey(tree)
        standard, which, slots = tree.up_to_symmetry
        policy, value = self.think(standard)
        return Opinion(policy.take(slots * policy.shape[1] + which), value[which])
