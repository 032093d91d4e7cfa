"""Exercise 6 of 13: the TD error.

To know the return G, you must wait until the game ends, and G depends on the
luck of every later move. But one step later, in the position s′, the critic
already has an estimate of the rest: V(s′). To use an estimate in this way is
called bootstrapping. The temporal-difference (TD) error δ (delta) says how
much better the step went than the critic expected:

    δ = r + γ·V(s′) − V(s)     if the game goes on
    δ = r − V(s)               if this step ended the game

r + γ·V(s′) is the target. V(s) must move toward the target, and the target
must not move. So δ has a gradient through V(s), and none through V(s′).

    rewards       (steps, games)
    values        (steps, games)   V(s)
    next_values   (steps, games)   V(s′); it is not 0 where the game has ended
    dones         (steps, games)   1.0 where that step ended a game, else 0.0
    result        (steps, games)

Example: r = 0, V(s) = 0.1, V(s′) = 0.8 and γ = 0.5 give δ = 0.3.
"""

import torch


def td_error(rewards, values, next_values, dones, gamma):
    raise NotImplementedError  # Replace this line with your code.
