"""A loss of your own. This one is REINFORCE: turn it into actor-critic.

tttac check loss.py                say what is wrong with it, if anything
tttac --code loss.py               watch it learn; after an edit, press r
tttac train mine --code loss.py    train it, and save the agent as "mine"
"""

from torch import Tensor

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    """One number for the optimiser to push down. Each field is flat, with an entry for each move.

    batch.log_prob     log π(a|s) of the move that was played    has a gradient
    batch.entropy      how undecided π(·|s) was                  has a gradient
    batch.value        V(s), the critic's guess before the move  has a gradient
    batch.reward       1 if the move won, else 0 (or -1, if a fixed opponent's reply won)
    batch.done         1 if the game ended, else 0
    batch.next_value   V(s′) for whoever moved: its sign is applied, and it is 0 at the end
    batch.returns      the discounted reward from this move to the end of the game
    settings.gamma     the discount γ
    settings.entropy   a weight for the entropy bonus, which falls as the run goes on
    """
    actor_loss = -batch.log_prob * batch.returns
    return (actor_loss - settings.entropy * batch.entropy).mean()
