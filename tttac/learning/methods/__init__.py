"""One file for each method. `losses(batch, now, settings)` is all that a method defines.

`now` holds the network's present outputs, which are `batch.seen` until a step has been taken.
"""

from collections.abc import Callable

from tttac.agent.network import Outputs
from tttac.learning.batch import Batch, Losses
from tttac.learning.methods import a2c, a3c, ppo, q_critic, q_learning, reinforce, textbook
from tttac.learning.settings import Settings

LOSSES: dict[str, Callable[[Batch, Outputs, Settings], Losses]] = {
    "textbook": textbook.losses,
    "reinforce": reinforce.losses,
    "a2c": a2c.losses,
    "q-critic": q_critic.losses,
    "q-learning": q_learning.losses,
    "a3c": a3c.losses,
    "ppo": ppo.losses,
}
