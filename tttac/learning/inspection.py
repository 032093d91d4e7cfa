"""Looking into an update after it was made. Nothing here changes the run.

The weight that a loss gave each move is read from its gradients, so this works for any loss.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.game.symmetry import symmetry_permutations
from tttac.game.tree import game_tree, index_in_game
from tttac.learning.settings import Settings

if TYPE_CHECKING:  # The app imports `InspectedMove` before it has loaded torch.
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.update import Loss


class InspectedMove(NamedTuple):
    """One real move of an update, which the app shows."""

    position: NDArray  # s
    cell: int  # a
    reward: float
    next_position: NDArray | None  # s′, or None if the game ended
    value: float  # V(s), or Q(s,a) for a Q critic
    next_value: float
    delta: float
    weight: float  # the factor on ∇log π(a|s), which is δ for one-step methods
    critic_error: float  # what the critic's loss squared, which is δ for one-step methods
    mean_weight: float  # over all the copies of this move in the batch
    copies: int
    policy: NDArray  # π(·|s) when the move was played
    position_value: float  # V(s), for any kind of critic


class UpdateRecorder:
    """It keeps the batch and the loss of the first optimiser step of each update."""

    def __init__(self) -> None:
        self._step: _InspectedStep | None = None

    def watch(self, loss_function: "Loss") -> "Loss":
        def watched_loss(batch: "Batch", settings: Settings) -> "Tensor":
            for field in (batch.log_prob, batch.value, batch.q):
                if field is not None and field.requires_grad:
                    field.retain_grad()
            loss = loss_function(batch, settings)
            if self._step is None:
                self._step = _InspectedStep(settings, batch, loss.detach())
            return loss

        return watched_loss

    def clear(self) -> None:
        self._step = None

    def metrics(self) -> dict[str, float]:
        """The losses and the entropy."""
        return self._step.metrics() if self._step else {}

    def diagnostics(self, before: Player, after: Player) -> dict[str, float]:
        """How far the update moved the policy, how noisy it was, and how good the critic was."""
        return self._step.diagnostics(before, after) if self._step else {}

    def example(self, before: Player, wanted: NDArray | None) -> InspectedMove | None:
        """The move with the largest weight, from the `wanted` position if a game was there."""
        return self._step.example(before, wanted) if self._step else None


def _numpy(tensor: "Tensor") -> NDArray:
    return tensor.detach().cpu().numpy()


def _positions(boards: "Tensor") -> NDArray:
    return _numpy(boards.flatten(1).char()).T


def _descent_direction(field: "Tensor") -> NDArray:
    """Minus the gradient of the loss for each move, without the 1/N of the mean."""
    if not field.retains_grad or field.grad is None:
        return np.zeros(len(field), np.float32)
    return -len(field) * _numpy(field.grad)


@dataclass
class _InspectedStep:
    settings: Settings
    batch: "Batch"
    loss: "Tensor"

    @property
    def _critic_output(self) -> "Tensor":
        return self.batch.value if self.batch.q is None else self.batch.q

    @cached_property
    def td_target(self) -> NDArray:
        return _numpy(self.batch.reward + self.settings.gamma * self.batch.next_value)

    @cached_property
    def delta(self) -> NDArray:
        return np.asarray(self.td_target - _numpy(self._critic_output))

    @cached_property
    def critic_error(self) -> NDArray:
        """The error e for which a loss of e² has the same gradient on the critic as this loss."""
        return _descent_direction(self._critic_output) / 2

    @cached_property
    def weight(self) -> NDArray:
        """The w of w · ∇log π(a|s). If there is no actor, it is the critic's error."""
        if not self.settings.heads.actor:
            return self.critic_error
        return _descent_direction(self.batch.log_prob)

    @cached_property
    def positions(self) -> NDArray:
        return _positions(self.batch.boards)

    def metrics(self) -> dict[str, float]:
        actor_loss = -(self.weight * _numpy(self.batch.log_prob)).mean()
        return {
            "loss": self.loss.item(),
            "actor_loss": float(actor_loss) if self.settings.heads.actor else 0.0,
            "critic_loss": float(np.square(self.critic_error).mean()),
            "entropy": self.batch.entropy.mean().item(),
        }

    def _policy(self, player: Player) -> NDArray:
        board = self.settings.board
        if self.settings.tabulated and len(self.batch.action) > 100:  # Many positions are equal.
            policy = player.predict_all(game_tree(board)).policy
            return policy.take(index_in_game(board, self.positions), 1)
        return player.predict(self.positions).policy

    def diagnostics(self, before: Player, after: Player) -> dict[str, float]:
        old_policy = self._policy(before)
        new_policy = self._policy(after)
        log_ratio = np.log(old_policy + 1e-30) - np.log(new_policy + 1e-30)
        kl_divergence = (old_policy * log_ratio).sum(0).mean()
        figures = {"kl": max(float(kl_divergence), 0.0)}

        target_variance = self.td_target.var()
        if target_variance > 1e-9:
            figures["explained_variance"] = float(1 - self.delta.var() / target_variance)

        if self.settings.heads.actor and len(self.weight) > 1:
            one_hot = np.arange(len(old_policy))[:, None] == _numpy(self.batch.action)
            logit_gradients = self.weight * (one_hot - old_policy)
            figures["gradient_variance"] = float(logit_gradients.var(1).sum())
        return figures

    def example(self, before: Player, wanted: NDArray | None) -> InspectedMove:
        batch = self.batch
        actions = _numpy(batch.action)
        # A symmetric network learns about a position from each rotation and reflection of it.
        symmetries = symmetry_permutations(self.settings.board)
        if not self.settings.symmetric:
            symmetries = symmetries[:1]
        transformed = self.positions[symmetries]  # (symmetries, cells, moves)

        is_wanted = np.zeros((len(symmetries), len(actions)), bool)
        if wanted is not None:
            is_wanted = (transformed == wanted[:, None]).all(1)
        candidates = is_wanted.any(0) if is_wanted.any() else True
        move = int(np.where(candidates, np.abs(self.weight), -1).argmax())
        symmetry = symmetries[is_wanted[:, move].argmax()]
        position = self.positions[symmetry, move]
        cell = symmetry.tolist().index(actions[move])

        same_position = (transformed == position[:, None]).all(1)
        same_cell = symmetries[:, cell, None] == actions
        is_copy = (same_position & same_cell).any(0)

        next_boards = batch.layout.flatten(batch.rollout.next_observations.boards)
        next_position = _positions(next_boards[move : move + 1])[symmetry, 0]
        sign = -1 if self.settings.self_play else 1
        return InspectedMove(
            position=position,
            cell=cell,
            reward=batch.reward[move].item(),
            next_position=None if batch.done[move] else next_position,
            value=self._critic_output[move].item(),
            next_value=sign * batch.next_value[move].item() + 0.0,  # Adding 0 turns −0 into 0.
            delta=float(self.delta[move]),
            weight=float(self.weight[move]),
            critic_error=float(self.critic_error[move]),
            mean_weight=float(self.weight[is_copy].mean()),
            copies=int(is_copy.sum()),
            policy=before.predict(position[:, None]).policy[:, 0],
            position_value=batch.value[move].item(),
        )
