"""Proximal policy optimisation: several steps on one batch, with the change of policy clipped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.learning.method import WITH_ADVANTAGE, Method
from tttac.learning.spec import Spec

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    delta = batch.reward + settings.gamma * batch.next_value - batch.old_value
    advantage = batch.advantage(delta, settings)
    ratio = (batch.log_prob - batch.old_log_prob).exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    actor_loss = -(ratio * advantage).minimum(clipped * advantage).mean()
    critic_loss = (batch.old_value + advantage - batch.value).square().mean()
    return actor_loss + critic_loss - settings.entropy * batch.entropy.mean()


METHOD = Method(
    name="ppo",
    summary="several clipped steps on each batch",
    loss=loss,
    takes=WITH_ADVANTAGE,
    settings={
        "clip": Spec(
            float,
            "How far the probability ratio may move from 1",
            span=(0.01, 10),
            default=0.2,
            explanation="Once a move's probability has changed this much, it is pushed no more.",
        ),
        "epochs": Spec(
            int,
            "Optimiser steps on each batch",
            span=(1, 32),
            default=1,
            explanation="More steps learn more from the same games, which grow stale as they go.",
        ),
    },
    defaults={"epochs": 3, "rate": 0.02, "schedule": 300},
    defaults_beyond_3x3={"lam": 0.8, "epochs": 2, "rate": 0.012},
    updates_to_climb=20,
)
