"""Exercise 4 of 13: REINFORCE, the first learning rule.

Nobody tells the agent which move was right. It knows only how each game went.
The policy gradient theorem says that this is enough: make each move more
likely in proportion to its return G. A move with a negative return then
becomes less likely. An optimiser goes downhill, so the loss has a minus sign:

    loss = −mean(log π(a|s) · G) − β · mean(entropy)

The second term is the entropy bonus. Entropy measures how random the policy
is. Without the bonus, the agent soon stops trying new moves.

A batch holds the moves of many games. Each field has the shape (moves,).

    batch.log_prob     log π(a|s) of the move that was played   has a gradient
    batch.entropy      the entropy of π(·|s)                    has a gradient
    batch.returns      G, from exercise 3
    settings.entropy   β, a small number

Return one number, as a tensor. The critic is not used yet.
"""

import torch


def loss(batch, settings):
    raise NotImplementedError  # Replace this line with your code.
