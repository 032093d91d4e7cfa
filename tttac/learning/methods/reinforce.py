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
    # The only reward comes last, so the return of the whole game is the reward-to-go times γᵗ.
    discount = settings.gamma**batch.turn if settings.returns == "whole" else 1.0
    weight: Tensor = discount * batch.returns
    if settings.baseline == "mean":
        weight = weight - weight.mean()
    elif settings.baseline == "learned":
        weight = weight - discount * batch.value.detach()
    actor_loss = -(batch.log_prob * weight).mean()
    # V is fitted even when it is not the baseline, because the app shows it.
    critic_loss = (batch.returns - batch.value).square().mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss + critic_loss - entropy_bonus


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
            explanation="Subtracting the expected return lowers the variance, and adds no bias.",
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
