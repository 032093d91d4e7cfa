"""Looking into an update after it was made. Nothing here changes the run.

What a loss made of each move is read from the gradients that it left, so this works for any loss.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from tttac.agent.player import Player
from tttac.game.arrays import Host
from tttac.game.symmetry import images
from tttac.game.tree import index_in_game, whole_game
from tttac.learning.batch import Batch
from tttac.learning.selfplay import Moves, SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition


def _host(x: Tensor) -> Host:
    return x.detach().cpu().numpy()


def _pull_on(x: Tensor) -> Host | None:
    """How hard the loss pulled each entry up, undoing the mean."""
    return -len(x) * _host(x.grad) if x.retains_grad and x.grad is not None else None


@dataclass(frozen=True)
class Probe:
    """One update's moves, with the loss of its first step."""

    settings: Settings
    games: SelfPlay
    moves: Moves
    batch: Batch
    loss: Tensor

    @cached_property
    def estimate(self) -> Host:
        return _host(self.batch.value if self.batch.q is None else self.batch.q)

    @cached_property
    def delta(self) -> Host:
        target = self.batch.reward + self.settings.gamma * self.batch.next_value
        return np.asarray(_host(target) - self.estimate)

    @cached_property
    def critic_error(self) -> Host:
        """The e for which a loss of e² would have pulled on the critic as this loss did."""
        pull = _pull_on(self.batch.value if self.batch.q is None else self.batch.q)
        return np.zeros_like(self.delta) if pull is None else pull / 2

    @cached_property
    def weight(self) -> Host:
        """The w of w · ∇log π(a|s). Without an actor, the critic's error stands in."""
        if not self.settings.heads.actor:
            return self.critic_error
        pull = _pull_on(self.batch.log_prob)
        return np.zeros_like(self.delta) if pull is None else pull

    @cached_property
    def positions(self) -> Host:
        return _host(self.games.as_positions(self.moves.position))

    def metrics(self) -> dict[str, float]:
        actor_loss = -(self.weight * _host(self.batch.log_prob)).mean()
        return {
            "loss": self.loss.item(),
            "actor_loss": float(actor_loss) if self.settings.heads.actor else 0.0,
            "critic_loss": float(np.square(self.critic_error).mean()),
            "entropy": self.batch.entropy.mean().item(),
        }

    def _policy(self, player: Player) -> Host:
        board = self.settings.board
        if self.settings.tabulated and self.positions.shape[1] > 100:  # many are the same
            policy = player.survey(whole_game(board)).policy
            return policy.take(index_in_game(board, self.positions), 1)
        return player.think(self.positions).policy

    def diagnostics(self, before: Player, after: Player) -> dict[str, float]:
        """How far the update moved the policy, how noisy it was, and what the critic explained."""
        old, new = self._policy(before), self._policy(after)
        change = old * (np.log(old + 1e-30) - np.log(new + 1e-30))
        figures = {"kl": max(float(change.sum(0).mean()), 0.0)}
        if (spread := (self.estimate + self.delta).var()) > 1e-9:
            figures["explained_variance"] = float(1 - self.delta.var() / spread)
        if self.settings.heads.actor and len(self.weight) > 1:
            chosen = np.arange(len(old))[:, None] == _host(self.moves.action)
            figures["gradient_variance"] = float((self.weight * (chosen - old)).var(1).sum())
        return figures

    def example(self, before: Player, wanted: Host | None) -> Transition:
        """The move with the largest weight; from the `wanted` position, if a game was there."""
        settings, batch, action = self.settings, self.batch, _host(self.moves.action)
        # A symmetric network learns a position from any of its images.
        turns = images(settings.board)[: None if settings.symmetric else 1]
        seen_from = self.positions[turns]  # (turns, cells, moves)
        interest, matches = 1 + np.abs(self.weight), np.zeros((1, len(action)), bool)
        if wanted is not None:
            matches = (seen_from == wanted[:, None]).all(1)
        at = int((interest * (1 + 1000 * matches.any(0))).argmax())
        turn = turns[matches[:, at].argmax()]
        position, cell = self.positions[turn, at], turn.tolist().index(action[at])
        same = (seen_from == position[:, None]).all(1) & (turns[:, cell, None] == action)
        copies = same.any(0)
        after = _host(self.games.as_positions(self.moves.next_position[..., at : at + 1]))
        return Transition(
            position=position,
            cell=cell,
            reward=batch.reward[at].item(),
            next_position=None if batch.done[at] else after[turn, 0],
            value=float(self.estimate[at]),
            next_value=batch.next_value[at].item() * (-1 if settings.self_play else 1) + 0.0,
            delta=float(self.delta[at]),
            weight=float(self.weight[at]),
            critic_error=float(self.critic_error[at]),
            mean_weight=float(self.weight[copies].mean()),
            copies=int(copies.sum()),
            policy=before.think(position[:, None]).policy[:, 0],
            position_value=batch.value[at].item(),
        )
