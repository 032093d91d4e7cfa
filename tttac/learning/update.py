"""One update: rollout, loss, backward, step. Every method learns by repeating this."""

from collections.abc import Callable

from torch import Tensor

from tttac.learning.algorithm import Algorithm
from tttac.learning.batch import Batch, make_batch
from tttac.learning.optimiser import Optimiser
from tttac.learning.rollout import Collector
from tttac.learning.settings import Settings

Loss = Callable[[Batch, Settings], Tensor]


def update(
    collector: Collector,
    algorithm: Algorithm,
    loss_function: Loss,
    optimiser: Optimiser,
    settings: Settings,
) -> Batch:
    rollout = collector.collect_rollout(settings.moves_per_update, settings.whole_games)
    batch = make_batch(rollout, settings, algorithm)
    for epoch in range(settings.epochs):  # Only PPO takes more than one step on a batch.
        if epoch > 0 or not rollout.has_gradients:
            batch = batch.with_evaluation(collector.evaluate_actions(batch.boards, batch.action))
        loss = loss_function(batch, settings)  # See methods/a2c.py.
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return batch
