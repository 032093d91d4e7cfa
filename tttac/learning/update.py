"""One update: rollout, loss, backward, step. Every method learns by repeating this.

To follow an update from the game to the weights, read these in order:

    rollout.py       `RolloutCollector` plays moves in many games at once.
    batch.py         `make_batch` adds the critic's targets, and makes one entry for each move.
    methods/a2c.py   `loss` turns the batch into one number.
    optimiser.py     `step` changes the weights, as `torch.optim` does.

`algorithm` holds the formulas of policy.py and returns.py, or a user's own versions of them.
learner.py builds these parts, adds any aids, and calls `update`.
"""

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
        # The first step uses the rollout's own forward pass. A new one is needed after the weights
        # have changed, and for a user's Model, which plays without gradients.
        if epoch > 0 or not rollout.has_gradients:
            evaluation = collector.evaluate_actions(batch.boards, batch.action)
            batch = batch.with_evaluation(evaluation)
        loss = loss_function(batch, settings)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return batch
