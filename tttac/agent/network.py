"""The networks: a trunk, an actor head and a critic head, as functions of their weights.

Training runs `forward` on torch tensors, for the gradients. Play runs it on NumPy arrays, so that
a game starts without waiting for torch.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tttac.agent.inputs import URGENT, Encoder, Inputs, feature_count
from tttac.game.arrays import Array, Host, cast, leaky_relu, library, log_softmax, take_along
from tttac.game.board import Board
from tttac.game.rules import Rules

Layer = Callable[[str, Array], Array]
"""Applies the named linear layer to an input of shape (features, columns)."""

_LEAK = 0.01
MESSAGE = 12  # numbers in a message between a cell and a line
_DIRECT_GAIN = 2.0


class Outputs(NamedTuple):
    log_policy: Array  # (cells, positions)
    policy: Array  # (cells, positions)
    value: Array  # (positions,), for the side to move
    q: Array | None  # (cells, positions), from a Q critic
    decisive: Array | None = None  # (positions,): D, the discounted chance that someone wins


def linear(weights: Mapping[str, Array], name: str, x: Array) -> Array:
    y = weights[f"{name}_weight"] @ x
    if (bias := weights.get(f"{name}_bias")) is not None:
        y += bias
    return y


def _exchange(layer: Layer, name: str, hidden: Array, inputs: Inputs) -> Array:
    """Each open line sums its free cells' messages, reads the sum by its own kind, and answers."""
    assert inputs.lines is not None and inputs.incidence is not None
    kinds, games = inputs.lines.reshape(len(inputs.lines), -1), inputs.mask.shape[1]
    sent = layer(f"{name}_send", hidden).reshape(MESSAGE, -1, games)
    # The two factors keep sums over k cells, and over many lines, near the size of one term.
    heard = (inputs.incidence @ sent).reshape(MESSAGE, -1) * layer(f"{name}_gate", 0.4 * kinds)
    heard += layer(f"{name}_shift", kinds)
    answers = leaky_relu(heard, _LEAK).reshape(MESSAGE, -1, games)
    received = (inputs.incidence.T @ answers) * (0.25 * cast(inputs.mask == 0, "float32"))
    updated = layer(f"{name}_receive", received.reshape(MESSAGE, -1))
    updated += hidden
    return leaky_relu(updated, _LEAK)


@dataclass(frozen=True)
class Network:
    """A network's design. A `per-cell` one fits any board with the same k; a dense one, its own."""

    board: Board
    inputs: str
    width: int
    symmetry: bool
    separate_trunks: bool
    q_critic: bool
    actor: bool
    decisive: bool = False
    rounds: int = 0

    @property
    def per_cell(self) -> bool:
        return self.inputs == "per-cell"

    @property
    def symmetric(self) -> bool:
        return self.per_cell or self.symmetry

    @property
    def _encoding(self) -> str:
        return "messages" if self.rounds else self.inputs

    def encoder(self, rules: Rules) -> Encoder:
        return Encoder(rules, self._encoding, self.symmetry and not self.per_cell)

    def shapes(self) -> dict[str, tuple[int, int]]:
        """The shape of each weight; the critic's own come last."""
        features, width = feature_count(self._encoding, self.board.cells, self.board.k), self.width
        trunk = {"first_weight": (width, features), "second_weight": (width, width)}
        moves = {"weight": (self.board.cells, width), "bias": (self.board.cells, 1)}
        if self.per_cell:
            trunk |= {"summary_weight": (width, width + features), "summary_bias": (width, 1)}
            trunk |= {"context_weight": (width, width)}
            by_kind = MESSAGE, 2 * self.board.k - 1
            exchange = {"send": (MESSAGE, width), "receive": (width, MESSAGE)}
            for part, shape in (exchange | {"gate": by_kind, "shift": by_kind}).items():
                trunk |= {f"round{number}_{part}_weight": shape for number in range(self.rounds)}
            moves = {"weight": (1, width), "direct_weight": (1, URGENT)}
        else:
            trunk |= {"first_bias": (width, 1), "second_bias": (width, 1)}
        critic_trunk = trunk if self.separate_trunks else {}
        if self.per_cell and not self.q_critic:  # V reads the summary alone
            critic_trunk = {
                n: x for n, x in critic_trunk.items() if n.startswith(("first", "round", "summary"))
            }
        one_number = {"weight": (1, width), "bias": (1, 1)}
        parts = {
            "trunk": trunk,
            "actor": moves if self.actor else {},
            "critic_trunk": critic_trunk,
            "critic": moves if self.q_critic else one_number,
            "critic_decisive": one_number if self.decisive else {},
        }
        return {f"{part}_{name}": shape for part in parts for name, shape in parts[part].items()}

    def random_weights(self, seed: int) -> dict[str, Host]:
        """Small heads, so that it starts near the uniform policy and a value of 0."""
        generator, weights = np.random.default_rng(seed), {}
        for name, shape in self.shapes().items():
            gain = 0.0 if name.endswith("bias") else 1.0 if "trunk" in name else 0.1
            gain *= 0.5 if "receive" in name else 1.0  # a cell trusts itself first
            weights[name] = generator.normal(0, gain / shape[1] ** 0.5, shape).astype(np.float32)
        return weights

    def _trunk(self, layer: Layer, name: str, inputs: Inputs) -> tuple[Array, Array]:
        """What a head reads to rate each move, and what it reads to rate the position."""
        hidden = leaky_relu(layer(f"{name}_first", inputs.features), _LEAK)
        if not self.per_cell:
            hidden = leaky_relu(layer(f"{name}_second", hidden), _LEAK)
            return hidden, hidden
        xp, by_cell = library(hidden), (self.width, *inputs.mask.shape)
        for number in range(self.rounds):
            hidden = _exchange(layer, f"{name}_round{number}", hidden, inputs)
        mean = hidden.reshape(by_cell).sum(1) * (4 / len(inputs.mask))  # most cells are quiet
        pooled = xp.concatenate([mean, inputs.peaks])
        summary = leaky_relu(layer(f"{name}_summary", pooled), _LEAK)
        if name == "critic_trunk" and not self.q_critic:
            return None, summary
        context = layer(f"{name}_context", summary)[:, None]
        hidden = layer(f"{name}_second", hidden).reshape(by_cell) + context
        return leaky_relu(hidden, _LEAK).reshape(self.width, -1), summary

    def _rate_moves(self, layer: Layer, head: str, hidden: Array, inputs: Inputs) -> Array:
        if self.per_cell:
            scores = layer(head, hidden).reshape(inputs.mask.shape)
            urgent = layer(f"{head}_direct", inputs.features[:URGENT]).reshape(inputs.mask.shape)
            if head == "critic":
                return scores + urgent
            # While any line lacks just one stone, the two direct weights alone decide. They are
            # learned like the rest, but no crowd of lesser features can outvote them.
            assert inputs.peaks is not None
            return library(scores).where(
                inputs.peaks[:URGENT].any(0), _DIRECT_GAIN * urgent, scores
            )
        scores = layer(head, hidden)
        return scores if inputs.slots is None else take_along(scores, inputs.slots)

    def forward(self, layer: Layer, inputs: Inputs, epsilon: float) -> Outputs:
        """π and V of unfinished positions. Without an actor, π is ε-greedy on Q."""
        xp = library(inputs.mask)
        for_actor = for_critic = self._trunk(layer, "trunk", inputs)
        if self.separate_trunks:
            for_critic = self._trunk(layer, "critic_trunk", inputs)
        if self.actor:
            logits = self._rate_moves(layer, "actor", for_actor[0], inputs)
            log_policy = log_softmax(logits + inputs.mask)
            policy = xp.exp(log_policy)
        if not self.q_critic:
            value = layer("critic", for_critic[1]).squeeze(0)
            decisive = layer("critic_decisive", for_critic[1]).squeeze(0) if self.decisive else None
            return Outputs(log_policy, policy, value, None, decisive)
        q = self._rate_moves(layer, "critic", for_critic[0], inputs)
        if self.actor:
            return Outputs(log_policy, policy, (policy * q).sum(0), q)  # V(s) = Σ π(a|s) Q(s,a)
        best = xp.amax(q + inputs.mask, 0)
        policy = (1 - epsilon) * evenly(q + inputs.mask == best) + epsilon * evenly(
            inputs.mask == 0
        )
        return Outputs(xp.log(policy + 1e-30), policy, best, q)


def evenly(chosen: Array) -> Array:
    """Equal probabilities over the chosen cells."""
    shares = cast(chosen, "float32")
    return shares / shares.sum(0)
