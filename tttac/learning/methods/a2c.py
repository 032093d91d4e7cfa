"""Advantage actor-critic: weight each move by how much better it went than the critic expected."""

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.contempt import with_contempt
from tttac.learning.returns import advantage, td_error
from tttac.learning.settings import Settings


def losses(batch: Batch, now: Outputs, settings: Settings) -> Losses:
    value = batch.here(now.value)
    delta = td_error(batch, value.detach(), now.value, settings.gamma)
    weight = advantage(batch, delta, settings)
    target = value.detach() + weight
    critic = batch.mean((target - value).square())
    if settings.contempt:
        weight, critic = with_contempt(weight, critic, batch, now, settings)
    actor = -batch.mean(batch.chosen(now.log_policy) * weight)
    return Losses(actor, critic, weight)
