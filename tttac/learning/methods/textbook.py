"""One-step actor-critic (Sutton and Barto, section 13.5): an update for every single move."""

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.returns import td_error
from tttac.learning.settings import Settings


def losses(batch: Batch, now: Outputs, settings: Settings) -> Losses:
    delta = td_error(batch, batch.here(now.value), now.value, settings.gamma)
    actor = -batch.chosen(now.log_policy) * delta.detach()
    critic = delta**2
    if batch.turn is not None:
        factor = settings.gamma**batch.turn  # the book's I
        actor = factor * actor
        critic = factor * critic if settings.factor == "both" else critic
    return Losses(batch.mean(actor), batch.mean(critic), delta.detach())
