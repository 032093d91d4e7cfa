"""Advantage actor-critic: weight each move by how much better it went than the critic expected."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.learning.method import WITH_ADVANTAGE, Method

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    expected = batch.value.detach()  # the actor's weight must not train the critic
    delta = batch.reward + settings.gamma * batch.next_value - expected
    advantage = batch.advantage(delta, settings)  # with one step, δ itself
    actor_loss = -(batch.log_prob * advantage).mean()
    critic_loss = (expected + advantage - batch.value).square().mean()
    return actor_loss + critic_loss - settings.entropy * batch.entropy.mean()


METHOD = Method(
    name="a2c",
    summary="actor-critic on a batch of games",
    loss=loss,
    takes=WITH_ADVANTAGE,
    defaults_beyond_3x3={"lam": 0.88},
)
