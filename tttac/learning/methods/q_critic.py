"""Actor-critic with a Q critic: the advantage is Q(s,a) − V(s), with V(s) = Σ π(a|s) Q(s,a)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.agent.networks import Heads
from tttac.learning.method import WITH_ACTOR, Labels, Method

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    assert batch.q is not None
    advantage = batch.q - batch.value
    delta = batch.target - batch.q  # The target is r + γV(s′).
    actor_loss = -(batch.log_prob * advantage.detach()).mean()
    critic_loss = delta.square().mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss + critic_loss - entropy_bonus


METHOD = Method(
    name="q-critic",
    summary="actor-critic whose critic values each move",
    loss=loss,
    takes=(*WITH_ACTOR, "rollout"),
    heads=Heads(q=True),
    labels=Labels(weight=lambda _: "Q − V", estimate="Q(s,a)"),
    updates_to_climb=50,
)
