"""One-step actor-critic (Sutton and Barto, section 13.5): an update for every single move."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.learning.method import Labels, Method
from tttac.learning.spec import Spec

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    delta = batch.target - batch.value  # δ = r + γV(s′) − V(s)
    actor_loss = -batch.log_prob * delta.detach()
    critic_loss = delta**2
    if settings.factor != "off":  # This is the book's I = γᵗ.
        actor_loss = settings.gamma**batch.turn * actor_loss
    if settings.factor == "both":
        critic_loss = settings.gamma**batch.turn * critic_loss
    return (actor_loss + critic_loss).mean()


METHOD = Method(
    name="textbook",
    summary="the lecture's agent: one move, one update",
    loss=loss,
    takes=("critic_rate",),
    settings={
        "factor": Spec(
            str,
            "Where the book's I = γᵗ applies",
            choices=("off", "actor", "both"),
            default="off",
            explanation="The book makes late moves count for less. Most code leaves that out.",
        )
    },
    defaults={
        "aids": False,
        "width": 256,
        "batch": 1,
        "opponent": "random",
        "seat": "x",
        "gamma": 0.95,
        "entropy": 0.0,
        "rate": 0.001,
        "rate_decay": 0.1,
        "momentum": 0.0,  # Each update then depends on its own move only.
        "memory": 0.999,
        "schedule": 30_000,
    },
    defaults_beyond_3x3=None,
    labels=Labels(
        weight=lambda settings: "δ" if settings.factor == "off" else "I·δ",
        critic_error=lambda settings: "I·δ" if settings.factor == "both" else "δ",
    ),
    updates_to_climb=4000,
)
