"""Exercise 7 of 13: actor-critic.

Take your loss from exercise 5, and put the TD error δ in place of G − V(s).
The critic now judges each move at once, from the position that it led to.
This is what makes it an actor-critic method.

    δ           = r + γ·V(s′) − V(s)
    actor loss  = −mean(log π(a|s) · δ)     δ is only a weight here
    critic loss = mean(δ²)
    loss        = actor loss + critic loss − β · mean(entropy)

δ has less variance than G, because it depends on the luck of one step only.
The price is bias: while the critic is wrong, it misleads the actor.

    batch.log_prob     (moves,)   log π(a|s)    has a gradient
    batch.entropy      (moves,)                 has a gradient
    batch.value        (moves,)   V(s)          has a gradient
    batch.reward       (moves,)   r
    batch.next_value   (moves,)   V(s′), already 0 where the game has ended
    settings.gamma     γ
    settings.entropy   β
"""

import torch


def loss(batch, settings):
    raise NotImplementedError  # Replace this line with your code.
