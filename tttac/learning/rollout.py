"""Collecting a rollout: the network samples moves in many games at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import NetworkOutput, legal_moves
from tttac.learning.algorithm import Algorithm
from tttac.learning.policy import sample
from tttac.learning.vector_env import Observation, VectorEnv


class Transition(NamedTuple):
    """One move in each game."""

    actions: Tensor
    log_probs: Tensor
    entropies: Tensor
    rewards: Tensor  # for the player who moved
    dones: Tensor


@dataclass
class Rollout:
    """Every tensor begins with the axes (steps, games)."""

    observations: Observation
    outputs: NetworkOutput
    transitions: Transition
    next_observations: Observation  # After the end of a game, this is the start of the next one.
    next_outputs: NetworkOutput

    @classmethod
    def from_steps(
        cls,
        observations: Sequence[Observation],
        outputs: Sequence[NetworkOutput],
        transitions: Sequence[Transition],
    ) -> "Rollout":
        """There is one more observation and one more output than there are transitions."""
        with torch.no_grad():  # V(s′) is part of a target, so no gradient flows through it.
            next_outputs = stack(outputs[1:])
        return cls(
            observations=stack(observations[:-1]),
            outputs=stack(outputs[:-1]),
            transitions=stack(transitions),
            next_observations=stack(observations[1:]),
            next_outputs=next_outputs,
        )

    @property
    def has_gradients(self) -> bool:
        """False if it was collected in evaluation mode, as it is for a user's `Model`."""
        return any(x is not None and x.requires_grad for x in self.outputs)


class ActionEvaluation(NamedTuple):
    """What the network says about moves that were played. Each tensor has a row for each move."""

    log_probs: Tensor
    entropies: Tensor
    outputs: NetworkOutput


class Collector(Protocol):
    """`RolloutCollector` is the plain one. `aids/table.py` has a faster one for 3×3."""

    def collect_rollout(self, steps: int, whole_games: bool) -> Rollout:
        """Play `steps` moves in each game. With `whole_games`, stop when every game has ended."""

    def evaluate_actions(self, boards: Tensor, actions: Tensor) -> ActionEvaluation:
        """A new forward pass over moves that were played earlier."""


@dataclass
class RolloutCollector:
    model: nn.Module
    env: VectorEnv
    algorithm: Algorithm
    generator: torch.Generator

    def collect_rollout(self, steps: int, whole_games: bool) -> Rollout:
        observations = []
        outputs = []
        transitions = []
        for _ in range(steps):
            observation = self.env.observe()
            output = self.model(observation.boards)
            legal = legal_moves(observation.boards)
            distribution = self.algorithm.action_distribution(output.logits, legal)
            actions = sample(distribution, self.generator)
            rewards, dones = self.env.step(actions)

            log_probs = distribution.log_prob(actions)
            entropies = distribution.entropy()
            observations.append(observation)
            outputs.append(output)
            transitions.append(Transition(actions, log_probs, entropies, rewards, dones))
            if whole_games and every_game_has_ended([x.dones for x in transitions]):
                break

        # The value of the last state stands for the rewards that come after the rollout.
        observations.append(self.env.observe())
        with torch.no_grad():
            outputs.append(self.model(observations[-1].boards))
        return Rollout.from_steps(observations, outputs, transitions)

    def evaluate_actions(self, boards: Tensor, actions: Tensor) -> ActionEvaluation:
        output = self.model(boards)
        distribution = self.algorithm.action_distribution(output.logits, legal_moves(boards))
        return ActionEvaluation(distribution.log_prob(actions), distribution.entropy(), output)


class EvaluationModeCollector(RolloutCollector):
    """For a user's `Model`, which may have dropout or batch normalisation.

    The model plays in evaluation mode, as it will after training. The update then makes a second
    forward pass in training mode, so the batch statistics cover all the steps and not only one.
    """

    def collect_rollout(self, steps: int, whole_games: bool) -> Rollout:
        self.model.eval()
        with torch.no_grad():
            rollout = super().collect_rollout(steps, whole_games)
        self.model.train()
        return rollout


def every_game_has_ended(dones: list[Tensor]) -> bool:
    return bool(torch.stack(dones).sum(0).all())


Fields = TypeVar("Fields", Observation, NetworkOutput, Transition)


def stack(steps: Sequence[Fields]) -> Fields:
    """`torch.stack` for each field of some named tuples."""
    fields = []
    for tensors in zip(*steps, strict=True):
        fields.append(None if tensors[0] is None else torch.stack(tensors))
    return type(steps[0])._make(fields)
