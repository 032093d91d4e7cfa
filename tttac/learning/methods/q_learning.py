"""Q-learning: no actor. Q(s,a) moves toward r + γ max Q(s′,·), and play is ε-greedy."""

import torch

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.returns import td_error
from tttac.learning.settings import Settings


def losses(batch: Batch, now: Outputs, settings: Settings) -> Losses:
    assert now.q is not None
    best_q = now.value  # max Q(s,·), since this network has no actor
    delta = td_error(batch, batch.chosen(now.q), best_q, settings.gamma)
    critic = batch.mean(delta**2)
    return Losses(torch.zeros_like(critic), critic, delta.detach())
