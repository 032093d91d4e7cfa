"""REINFORCE: weight each move by the return that really followed. Nothing bootstraps."""

import torch

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.returns import reward_to_go
from tttac.learning.settings import Settings


def losses(batch: Batch, now: Outputs, settings: Settings) -> Losses:
    value = batch.here(now.value)
    to_go = reward_to_go(batch, settings.gamma)
    # The only reward comes last, so the whole return is the reward-to-go times γᵗ.
    turn = torch.arange(len(to_go), device=to_go.device)[:, None]
    scale = settings.gamma**turn if settings.returns == "whole" else 1.0
    weight = scale * to_go
    if settings.baseline == "mean":
        weight = weight - batch.mean(weight)
    elif settings.baseline == "learned":
        weight = weight - scale * value.detach()
    actor = -batch.mean(batch.chosen(now.log_policy) * weight)
    critic = batch.mean((to_go - value) ** 2)  # fitted in any case, for the gauge
    return Losses(actor, critic, weight)
