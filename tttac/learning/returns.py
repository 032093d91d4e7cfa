"""The TD error, and every return built from it. Self-play differs only in the sign of V(s′)."""

import torch
from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings


def td_error(batch: Batch, estimate: Tensor, value: Tensor, gamma: float) -> Tensor:
    """δ = r + γV(s′) − V(s). `estimate` is V(s) or Q(s,a) for each move; `value`, V by position."""
    next_value = batch.onward * batch.there(value)
    return batch.reward + gamma * next_value - estimate


def discounted_sum(terms: Tensor, discount: Tensor, steps: int) -> Tensor:
    """termsₜ + discountₜ · termsₜ₊₁ + …, over at most `steps` moves. All are (moves, games)."""
    total = terms.clone()
    if steps >= len(terms):
        for t in reversed(range(len(terms) - 1)):
            total[t] += discount[t] * total[t + 1]
        return total
    for _ in range(steps - 1):
        total = torch.cat([terms[:-1] + discount[:-1] * total[1:], terms[-1:]])
    return total


def reward_to_go(batch: Batch, gamma: float) -> Tensor:
    """Gₜ = rₜ + γGₜ₊₁, for games played to their end."""
    return discounted_sum(batch.reward, gamma * batch.onward, len(batch.reward))


def advantage(batch: Batch, delta: Tensor, settings: Settings) -> Tensor:
    """Σ γˡ δₜ₊ₗ over n steps, which is the n-step return minus V(s); or GAE, Σ (γλ)ˡ δₜ₊ₗ."""
    if settings.lam is not None:
        return discounted_sum(delta, settings.gamma * settings.lam * batch.onward, len(delta))
    if settings.steps == 1:
        return delta
    return discounted_sum(delta, settings.gamma * batch.onward, settings.steps)
