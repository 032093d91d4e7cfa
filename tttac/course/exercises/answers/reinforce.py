"""REINFORCE."""

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    actor_loss = -(batch.log_prob * batch.returns).mean()
    entropy_bonus = settings.entropy * batch.entropy.mean()
    return actor_loss - entropy_bonus
