"""One-step actor-critic."""

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    delta = batch.reward + settings.gamma * batch.next_value - batch.value
    actor_loss = -(batch.log_prob * delta.detach()).mean()
    critic_loss = delta.square().mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss + critic_loss - entropy_bonus
