"""Contempt for draws: the actor is also paid for making a game decisive, whoever wins it.

Two careful copies of one network draw nearly every game on a cramped board, and so never learn to
attack. This pay is the same for both sides, so it cannot be part of V, whose sign alternates. It
has its own estimate D, and V stays the value of the real game.
"""

from dataclasses import replace

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings
from tttac.learning.update import Loss

_CRITIC_SHARE = 0.3  # D matters less than V to the layers that they share


def with_contempt(loss_of: Loss) -> Loss:
    def loss(batch: Batch, settings: Settings) -> Tensor:
        assert batch.decisive is not None and batch.next_decisive is not None
        expected = batch.decisive.detach()
        delta = batch.reward.abs() + settings.gamma * batch.next_decisive - expected
        surprise = replace(batch, next_sign=batch.next_sign.abs()).advantage(delta, settings)
        actor_loss = -(batch.log_prob * surprise).mean()
        critic_loss = (expected + surprise - batch.decisive).square().mean()
        own = loss_of(batch, settings)
        return own + settings.contempt * actor_loss + _CRITIC_SHARE * critic_loss

    return loss
