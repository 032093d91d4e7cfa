"""Contempt for draws: the actor is also paid for making a game decisive, whoever wins it.

Two careful copies of one network draw nearly every game on a cramped board, and so never learn to
attack. This pay is the same for both sides, so it cannot be part of V, whose sign alternates. It
has its own estimate D, and V stays the value of the real game.
"""

from dataclasses import replace

from torch import Tensor

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch
from tttac.learning.returns import advantage, td_error
from tttac.learning.settings import Settings

_LOSS_SHARE = 0.3  # D matters less than V to the layers that they share


def with_contempt(
    weight: Tensor, critic_loss: Tensor, batch: Batch, now: Outputs, settings: Settings
) -> tuple[Tensor, Tensor]:
    """Each move's advantage and the critic's loss, with the terms for D added."""
    assert now.decisive is not None and batch.seen.decisive is not None
    either_side = replace(batch, reward=batch.reward.abs(), onward=batch.onward.abs())
    expected = batch.here(batch.seen.decisive.detach())
    delta = td_error(either_side, expected, batch.seen.decisive, settings.gamma)
    surprise = advantage(either_side, delta, settings)
    loss = batch.mean((expected + surprise - batch.here(now.decisive)).square())
    return weight + settings.contempt * surprise, critic_loss + _LOSS_SHARE * loss
