"""Actor-critic with a Q critic: the advantage is Q(s,a) − V(s), with V(s) = Σ π(a|s) Q(s,a)."""

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.returns import td_error
from tttac.learning.settings import Settings


def losses(batch: Batch, now: Outputs, settings: Settings) -> Losses:
    assert now.q is not None
    q = batch.chosen(now.q)
    weight = (q - batch.here(now.value)).detach()
    actor = -batch.mean(batch.chosen(now.log_policy) * weight)
    critic = batch.mean(td_error(batch, q, now.value, settings.gamma) ** 2)
    return Losses(actor, critic, weight)
