"""Exercise 11 of 13: a critic that values each move.

V(s) values a position. Q(s,a) values one move in it: it is the return that
you expect if you play a now, and follow the policy afterwards. This critic
gives a Q for every cell. V(s) is then their mean, weighted by the policy, and
the advantage of a move can be read directly from the critic:

    V(s)        = Σ π(a|s) · Q(s,a), over the cells a
    actor loss  = −mean(log π(a|s) · (Q(s,a) − V(s)))   Q − V is only a weight
    critic loss = mean((r + γ·V(s′) − Q(s,a))²)
    loss        = actor loss + critic loss − β · mean(entropy)

For state_value, the last axis is the cells. Any axes may come before it.

    probs, q   (..., cells)
    result     (...)

For loss, the batch is that of exercise 7, with one more field:

    batch.q       (moves,)   Q(s,a) of the played move   has a gradient
    batch.value   (moves,)   V(s), from state_value      has a gradient
"""

import torch


def state_value(probs, q):
    raise NotImplementedError  # Replace this line with your code.


def loss(batch, settings):
    raise NotImplementedError  # Replace this line with your code.
