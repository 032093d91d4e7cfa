"""Advantage actor-critic: weight each move by how much better it went than the critic expected."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.learning.method import WITH_ADVANTAGE, Method

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    # By default the target is r + γV(s′), so the advantage is the TD error δ. With `--steps` or
    # `--lambda` it is the n-step advantage or GAE. See targets.py and returns.py.
    advantage = batch.target - batch.value
    # The advantage is only a weight here, so the actor's loss must not train the critic through it.
    actor_loss = -(batch.log_prob * advantage.detach()).mean()
    critic_loss = advantage.square().mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss + critic_loss - entropy_bonus


METHOD = Method(
    name="a2c",
    summary="actor-critic on a batch of games",
    loss=loss,
    takes=WITH_ADVANTAGE,
    defaults_beyond_3x3={"lam": 0.88},
)
