"""One update: play, loss, backward, step. Every method learns by calling this again and again."""

from collections.abc import Callable

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.optimiser import Optimiser
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings

Loss = Callable[[Batch, Settings], Tensor]


def update(games: SelfPlay, loss_of: Loss, optimiser: Optimiser, settings: Settings) -> Batch:
    batch = games.play()  # the network samples a move in every game
    for epoch in range(settings.epochs):  # only PPO takes more than one step on a batch
        if epoch > 0:
            batch = games.look_again(batch)
        loss = loss_of(batch, settings)  # see methods/a2c.py
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    return batch
