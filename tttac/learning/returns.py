"""Returns, TD errors and advantages, as the textbook has them for one agent.

Every tensor has the shape (steps, games). `dones` is 1 where a step ended its game, and a new game
begins in the next step. `next_values` is the critic's value of s′, even where the game has ended.
"""

import torch
from torch import Tensor

from tttac.learning.policy import best_value


def discounted_returns(rewards: Tensor, dones: Tensor, gamma: float) -> Tensor:
    """The reward-to-go, Gₜ = rₜ + γGₜ₊₁. Nothing follows the end of a game or the last step."""
    returns = torch.zeros_like(rewards)
    returns[-1] = rewards[-1]
    for t in reversed(range(len(rewards) - 1)):
        returns[t] = rewards[t] + gamma * returns[t + 1] * (1 - dones[t])
    return returns


def td_error(
    rewards: Tensor, values: Tensor, next_values: Tensor, dones: Tensor, gamma: float
) -> Tensor:
    """δ = r + γV(s′) − V(s). A finished game has no next state."""
    target = rewards + gamma * next_values.detach() * (1 - dones)
    return target - values


def n_step_returns(
    rewards: Tensor, next_values: Tensor, dones: Tensor, gamma: float, n: int
) -> Tensor:
    """rₜ + γrₜ₊₁ + … + γⁿV(sₜ₊ₙ). Near the end of the rollout there are fewer than n rewards."""
    bootstrap = next_values
    for _ in range(min(n, len(rewards))):
        returns = rewards + gamma * bootstrap * (1 - dones)
        # The return of step t + 1 replaces V(s′) in step t, which adds one more real reward.
        bootstrap = torch.cat([returns[1:], next_values[-1:]])
    return returns


def gae(
    rewards: Tensor, values: Tensor, next_values: Tensor, dones: Tensor, gamma: float, lam: float
) -> Tensor:
    """Generalised advantage estimation: the sum of the TD errors, discounted by γλ."""
    deltas = td_error(rewards, values, next_values, dones, gamma)
    return discounted_returns(deltas, dones, gamma * lam)


def q_target(
    rewards: Tensor, next_q: Tensor, next_legal: Tensor, dones: Tensor, gamma: float
) -> Tensor:
    """r + γ max Q(s′,·). `next_q` and `next_legal` have a last axis for the cells."""
    next_values = best_value(next_q.detach(), next_legal)
    return rewards + gamma * next_values * (1 - dones)
