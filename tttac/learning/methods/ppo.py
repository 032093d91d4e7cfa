"""Proximal policy optimisation: several steps on one batch, with the policy's change clipped."""

import torch

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.contempt import with_contempt
from tttac.learning.returns import advantage, td_error
from tttac.learning.settings import Settings


def losses(batch: Batch, now: Outputs, settings: Settings) -> Losses:
    old_value = batch.here(batch.seen.value.detach())
    delta = td_error(batch, old_value, batch.seen.value, settings.gamma)
    weight = advantage(batch, delta, settings)
    critic = batch.mean((old_value + weight - batch.here(now.value)) ** 2)
    if settings.contempt:
        weight, critic = with_contempt(weight, critic, batch, now, settings)
    ratio = (batch.chosen(now.log_policy) - batch.chosen(batch.seen.log_policy.detach())).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    actor = -batch.mean(torch.minimum(ratio * weight, clipped * weight))
    return Losses(actor, critic, weight)
