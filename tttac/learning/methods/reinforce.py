"""REINFORCE: weight each move by the return that really followed. Nothing bootstraps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.learning.method import WITH_ACTOR, Labels, Method
from tttac.learning.spec import Spec

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    # The only reward comes last, so the whole return is the reward-to-go times γᵗ.
    scale = settings.gamma**batch.turn if settings.returns == "whole" else 1.0
    weight: Tensor = scale * batch.returns
    if settings.baseline == "mean":
        weight = weight - weight.mean()
    elif settings.baseline == "learned":
        weight = weight - scale * batch.value.detach()
    actor_loss = -(batch.log_prob * weight).mean()
    critic_loss = (batch.returns - batch.value).square().mean()  # fitted anyway, for the gauge
    return actor_loss + critic_loss - settings.entropy * batch.entropy.mean()


METHOD = Method(
    name="reinforce",
    summary="policy gradient from whole games",
    loss=loss,
    takes=WITH_ACTOR,
    settings={
        "returns": Spec(
            str,
            "The whole return, or the reward-to-go",
            choices=("whole", "to-go"),
            default="to-go",
            explanation="A move's weight is the return from the game's start, or from that move.",
        ),
        "baseline": Spec(
            str,
            "What is subtracted from the return",
            choices=("none", "mean", "learned"),
            default="learned",
            explanation="Taking away what was expected anyway cuts the noise, and adds no bias.",
        ),
    },
    defaults={"trunk": "separate", "schedule": 300},
    defaults_beyond_3x3={"trunk": "separate"},
    labels=Labels(
        weight=lambda settings: "G" if settings.baseline == "none" else "G − b",
        critic_error=lambda _: "G − V",
    ),
    whole_games=True,
    updates_to_climb=20,
)
