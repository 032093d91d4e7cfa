"""Contempt for draws: the actor also gets a reward when a game is decisive, whoever wins it.

On a small board, two careful copies of one network draw nearly every game, so they never learn to
attack. The extra reward is the same for both players. It cannot be part of V, because the sign of V
alternates. It has its own value function D, and V stays the value of the real game.
"""

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings
from tttac.learning.targets import bootstrapped_returns
from tttac.learning.update import Loss

CRITIC_WEIGHT = 0.3  # D matters less than V to the layers that they share.


def with_contempt(loss_function: Loss) -> Loss:
    def loss(batch: Batch, settings: Settings) -> Tensor:
        return loss_function(batch, settings) + contempt_loss(batch, settings)

    return loss


def contempt_loss(batch: Batch, settings: Settings) -> Tensor:
    """The A2C loss for the reward |r| and the critic D."""
    rollout = batch.rollout
    values = rollout.outputs.decisive_value
    next_values = rollout.next_outputs.decisive_value
    assert values is not None and next_values is not None and batch.decisive_value is not None
    rewards = rollout.transitions.rewards.abs()
    dones = rollout.transitions.dones
    targets = bootstrapped_returns(
        rewards, values.detach(), next_values, dones, settings, batch.algorithm
    )
    advantage = batch.layout.flatten(targets) - batch.decisive_value
    actor_loss = -(batch.log_prob * advantage.detach()).mean()
    critic_loss = advantage.square().mean()
    return settings.contempt * actor_loss + CRITIC_WEIGHT * critic_loss
