"""What the critic should predict, computed from a rollout.

In self-play, a reward for one player is a penalty for the other. Rewards and values are therefore
multiplied by `players`, which gives X's point of view, where the textbook formulas hold unchanged.
Multiplying the result by `players` again gives the point of view of the player who moved.
"""

from typing import TYPE_CHECKING

from torch import Tensor

from tttac.agent.networks.layers import legal_moves
from tttac.learning.algorithm import Algorithm
from tttac.learning.rollout import Rollout

if TYPE_CHECKING:
    from tttac.learning.settings import Settings


def critic_targets(rollout: Rollout, settings: "Settings", algorithm: Algorithm) -> Tensor:
    if not settings.heads.actor:
        return _q_learning_targets(rollout, settings, algorithm)
    players = rollout.observations.players
    targets = bootstrapped_returns(
        rewards=players * rollout.transitions.rewards,
        values=players * rollout.outputs.values.detach(),
        next_values=rollout.next_observations.players * rollout.next_outputs.values,
        dones=rollout.transitions.dones,
        settings=settings,
        algorithm=algorithm,
    )
    return players * targets


def bootstrapped_returns(
    rewards: Tensor,
    values: Tensor,
    next_values: Tensor,
    dones: Tensor,
    settings: "Settings",
    algorithm: Algorithm,
) -> Tensor:
    """The λ-return, the n-step return or r + γV(s′). Each is V(s) plus an advantage."""
    gamma = settings.gamma
    if settings.lam is not None:
        return values + algorithm.gae(rewards, values, next_values, dones, gamma, settings.lam)
    if settings.steps > 1:
        n = min(settings.steps, len(rewards))
        return algorithm.n_step_returns(rewards, next_values, dones, gamma, n)
    return values + algorithm.td_error(rewards, values, next_values, dones, gamma)


def _q_learning_targets(rollout: Rollout, settings: "Settings", algorithm: Algorithm) -> Tensor:
    # The maximum is taken for the player who moves in s′, so this uses that player's point of view.
    sign = -1 if settings.self_play else 1
    rewards = sign * rollout.transitions.rewards
    next_q = rollout.next_outputs.q
    next_legal = legal_moves(rollout.next_observations.boards)
    dones = rollout.transitions.dones
    return sign * algorithm.q_target(rewards, next_q, next_legal, dones, settings.gamma)


def rewards_to_go(
    rollout: Rollout, next_values: Tensor, settings: "Settings", algorithm: Algorithm
) -> Tensor:
    """Gₜ. If the rollout stops within a game, the last of `next_values` stands for the rest."""
    players = rollout.observations.players
    rewards = rollout.transitions.rewards.clone()
    rewards[-1] += settings.gamma * next_values[-1]
    dones = rollout.transitions.dones
    return players * algorithm.discounted_returns(players * rewards, dones, settings.gamma)
