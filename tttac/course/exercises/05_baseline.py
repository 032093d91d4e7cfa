"""Exercise 5 of 13: REINFORCE with a baseline.

In a position that is already won, even a poor move gets a good return, and
REINFORCE makes it more likely. That is noise. It is better to ask: did the
game go better than I expected? The critic's value V(s) is that expectation.
Subtracting it, as a baseline, leaves the mean of the gradient unchanged, and
usually lowers its variance. The critic learns by predicting G.

    advantage   = G − V(s)
    actor loss  = −mean(log π(a|s) · advantage)
    critic loss = mean(advantage²)
    loss        = actor loss + critic loss − β · mean(entropy)

In the actor's loss the advantage is only a weight. No gradient may flow
through it there, or the actor's loss would train the critic to be wrong.

    batch.log_prob     (moves,)   log π(a|s)    has a gradient
    batch.entropy      (moves,)                 has a gradient
    batch.value        (moves,)   V(s)          has a gradient
    batch.returns      (moves,)   G
    settings.entropy   β
"""

import torch


def loss(batch, settings):
    raise NotImplementedError  # Replace this line with your code.
