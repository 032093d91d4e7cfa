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
    advantage = batch.target - batch.old_value
    ratio = (batch.log_prob - batch.old_log_prob).exp()  # π(a|s) / π_old(a|s)
    clipped_ratio = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    objective = (ratio * advantage).minimum(clipped_ratio * advantage)
    actor_loss = -objective.mean()
    critic_loss = (batch.target - batch.value).square().mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss + critic_loss - entropy_bonus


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
            explanation="A move gets no more gradient once its probability has changed this much.",
            usual_names=("clip_range", "clip_coef", "clip_eps"),
        ),
        "epochs": Spec(
            int,
            "Optimiser steps on each batch",
            span=(1, 32),
            default=3,
            explanation="More steps learn more from the same games, but those become off-policy.",
            usual_names=("n_epochs", "update_epochs"),
        ),
    },
    defaults={"rate": 0.02, "schedule": 300},
    defaults_beyond_3x3={"lam": 0.8, "epochs": 2, "rate": 0.012},
    updates_to_climb=20,
)
