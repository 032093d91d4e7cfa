"""What a loss is given: the moves of a rollout, as flat tensors."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.distributions import Categorical

from tttac.agent.networks.layers import NetworkOutput, legal_moves
from tttac.learning.algorithm import Algorithm
from tttac.learning.policy import action_distribution
from tttac.learning.rollout import ActionEvaluation, Rollout
from tttac.learning.targets import bootstrapped_returns, critic_targets, rewards_to_go

if TYPE_CHECKING:
    from tttac.learning.settings import Settings


@dataclass
class Batch:
    """One entry for each move, so a plain `.mean()` is right.

    Rewards and values are for the player who made the move.
    """

    # These have gradients.
    log_prob: Tensor  # log π(a|s)
    entropy: Tensor  # the entropy of π(·|s)
    value: Tensor  # V(s)
    logits: Tensor  # (moves, cells), before masking; see also `distribution`
    q: Tensor | None  # Q(s,a), for the Q methods
    q_values: Tensor | None  # (moves, cells): Q(s,·), for the Q methods
    decisive_value: Tensor | None  # D(s), for aids/contempt.py

    # These are constants.
    boards: Tensor  # s: (moves, rows, columns), as the network saw it
    action: Tensor  # a: the cell that was played
    reward: Tensor
    done: Tensor  # 1 if the game ended, and otherwise 0
    next_value: Tensor  # V(s′), or 0 if the game ended
    returns: Tensor  # G: the discounted reward-to-go
    target: Tensor  # what the critic should predict: r + γV(s′) by default; see targets.py
    turn: Tensor  # t: how many earlier moves of this game γ counts
    old_log_prob: Tensor  # `log_prob` when the move was played, for PPO
    old_value: Tensor  # `value` when the move was played, for PPO

    # Where the moves came from.
    rollout: Rollout
    layout: "Layout"
    algorithm: Algorithm

    @property
    def legal(self) -> Tensor:
        """The action mask: (moves, cells)."""
        return legal_moves(self.boards)

    @property
    def distribution(self) -> Categorical:
        """π(·|s), with its gradient."""
        return action_distribution(self.logits, self.legal)

    def sum_ahead(self, terms: Tensor, discount: float, steps: int | None = None) -> Tensor:
        """termsₜ + discount · termsₜ₊₁ + …, over at most `steps` moves of each game.

        In self-play, the terms of the other player's moves are subtracted.
        """
        players = self.rollout.observations.players
        dones = self.rollout.transitions.dones
        by_step = players * self.layout.unflatten(terms)
        if steps:
            zeros = torch.zeros_like(dones)
            sums = self.algorithm.n_step_returns(by_step, zeros, dones, discount, steps)
        else:
            sums = self.algorithm.discounted_returns(by_step, dones, discount)
        return self.layout.flatten(players * sums)

    def advantage(self, delta: Tensor, settings: "Settings") -> Tensor:
        """From TD errors to the n-step advantage Σ γˡ δₜ₊ₗ, or to GAE, Σ (γλ)ˡ δₜ₊ₗ."""
        players = self.rollout.observations.players
        dones = self.rollout.transitions.dones
        deltas = players * self.layout.unflatten(delta)
        zeros = torch.zeros_like(dones)  # Each δ already contains its V(s) and its V(s′).
        sums = bootstrapped_returns(deltas, zeros, zeros, dones, settings, self.algorithm)
        return self.layout.flatten(players * sums)

    def with_evaluation(self, evaluation: ActionEvaluation) -> "Batch":
        """The same moves, with the results of a new forward pass."""
        outputs = evaluation.outputs
        return replace(
            self,
            log_prob=evaluation.log_probs,
            entropy=evaluation.entropies,
            value=outputs.values,
            logits=outputs.logits,
            q=_q_of_actions(outputs, self.action),
            q_values=outputs.q,
            decisive_value=outputs.decisive_value,
        )


class Layout:
    """Converts between tensors of the shape (steps, games) and flat ones."""

    def __init__(self, dones: Tensor, whole_games: bool) -> None:
        self._shape = dones.shape
        self._kept: Tensor | None = None  # None keeps every move.
        if whole_games:  # A game that ended early has restarted. Its new moves are left out.
            earlier_endings = dones.cumsum(0) - dones
            self._kept = (earlier_endings.flatten() == 0).nonzero().squeeze(1)

    def flatten(self, by_step: Tensor) -> Tensor:
        flat = by_step.flatten(0, 1)
        return flat if self._kept is None else flat.index_select(0, self._kept)

    def unflatten(self, flat: Tensor) -> Tensor:
        if self._kept is not None:
            flat = flat.new_zeros(self._shape.numel()).index_copy(0, self._kept, flat)
        return flat.reshape(self._shape)


def make_batch(rollout: Rollout, settings: "Settings", algorithm: Algorithm) -> Batch:
    transitions = rollout.transitions
    sign = -1 if settings.self_play else 1  # In self-play, s′ is the other player's turn.
    with torch.no_grad():
        next_values = sign * rollout.next_outputs.values * (1 - transitions.dones)
        returns = rewards_to_go(rollout, next_values, settings, algorithm)
        targets = critic_targets(rollout, settings, algorithm)

    # From here on, the tensors of the shape (steps, games) only become flat ones.
    layout = Layout(transitions.dones, settings.whole_games)
    flatten = layout.flatten
    outputs = NetworkOutput._make(None if x is None else flatten(x) for x in rollout.outputs)
    actions = flatten(transitions.actions)
    log_probs = flatten(transitions.log_probs)
    return Batch(
        log_prob=log_probs,
        entropy=flatten(transitions.entropies),
        value=outputs.values,
        logits=outputs.logits,
        q=_q_of_actions(outputs, actions),
        q_values=outputs.q,
        decisive_value=outputs.decisive_value,
        boards=flatten(rollout.observations.boards),
        action=actions,
        reward=flatten(transitions.rewards),
        done=flatten(transitions.dones),
        next_value=flatten(next_values),
        returns=flatten(returns),
        target=flatten(targets),
        turn=flatten(rollout.observations.turns),
        old_log_prob=log_probs.detach(),
        old_value=outputs.values.detach(),
        rollout=rollout,
        layout=layout,
        algorithm=algorithm,
    )


def _q_of_actions(outputs: NetworkOutput, actions: Tensor) -> Tensor | None:
    if outputs.q is None:
        return None
    return outputs.q.gather(1, actions.unsqueeze(1)).squeeze(1)
