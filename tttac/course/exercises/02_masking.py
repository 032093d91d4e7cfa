"""Exercise 2 of 13: from logits to a policy.

The policy π(a|s) is the probability of playing the move a in the position s.
A softmax turns the actor's logits into probabilities. But the network gives a
logit to every cell, even to a cell that is taken. Only legal moves may count:

    π(a|s) = exp(logit of a) / Σ exp(logit of b), over the legal moves b
    π(a|s) = 0 if a is not legal

The usual way is to change the logits of the illegal moves before the softmax.
This is called action masking. Which logit gives a probability of 0?

The last axis is the cells. Any axes may come before it, usually (games,).

    logits   (..., cells)   floats, with a gradient that you must keep
    legal    (..., cells)   True for a free cell; each game has at least one

Return a Categorical. The learner calls its .sample() to choose a move, and
its .log_prob(move) to learn from that move.

Example: the logits [0, 0, 5] with legal [True, True, False] give the
probabilities [0.5, 0.5, 0].
"""

import torch
from torch.distributions import Categorical


def action_distribution(logits, legal):
    raise NotImplementedError  # Replace this line with your code.
