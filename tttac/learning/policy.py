"""From the outputs of a network to a policy. The last axis of every tensor is the cells."""

import torch
from torch import Tensor
from torch.distributions import Categorical

from tttac.game.arrays import sample_from_cdf

# This logit gives a probability of exactly 0. With −∞, the entropy's gradient could become NaN.
ILLEGAL_LOGIT = -1e30
# Equivalent moves must stay equal, although rounding gives them slightly different values.
TIE_TOLERANCE = 1e-6


def action_distribution(logits: Tensor, legal: Tensor) -> Categorical:
    """π(·|s): a softmax over the legal moves only."""
    masked_logits = logits.masked_fill(~legal, ILLEGAL_LOGIT)
    return Categorical(logits=masked_logits, validate_args=False)


def sample(distribution: Categorical, generator: torch.Generator) -> Tensor:
    """The same as `distribution.sample()`, but with the run's own random number generator."""
    probs = distribution.probs.detach()
    noise = torch.rand(len(probs), generator=generator, device=probs.device)
    return sample_from_cdf(probs.T.cumsum(0), noise)


def state_value(probs: Tensor, q: Tensor) -> Tensor:
    """V(s) = Σ π(a|s) Q(s,a)."""
    return (probs * q).sum(-1)


def best_value(q: Tensor, legal: Tensor) -> Tensor:
    """The largest Q(s,a) of a legal move, or 0 if no move is legal."""
    best = q.masked_fill(~legal, -torch.inf).amax(-1)
    return torch.where(legal.any(-1), best, 0)


def epsilon_greedy(q: Tensor, legal: Tensor, epsilon: float) -> Tensor:
    """The probability of each move: ε is spread over the legal moves, and the best get the rest."""
    threshold = best_value(q, legal).unsqueeze(-1) - TIE_TOLERANCE
    is_best = legal & (q >= threshold)
    greedy = is_best / is_best.sum(-1, keepdim=True)
    uniform = legal / legal.sum(-1, keepdim=True)
    return (1 - epsilon) * greedy + epsilon * uniform
