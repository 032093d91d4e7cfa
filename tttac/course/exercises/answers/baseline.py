"""REINFORCE with a learned baseline."""

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    advantage = batch.returns - batch.value
    actor_loss = -(batch.log_prob * advantage.detach()).mean()
    critic_loss = advantage.square().mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss + critic_loss - entropy_bonus
