"""Exercise 9 of 13: n-step returns.

You know two targets for the critic. The return G uses only real rewards, and
has high variance. r + γ·V(s′) uses one real reward, and has the critic's
bias. The n-step return lies between them: n rewards, and then the critic.

    G[t] = r[t] + γ·r[t+1] + … + γⁿ⁻¹·r[t+n−1] + γⁿ·next_values[t+n−1]

Two things can stop the sum early:

    The game ends.      Take that step's reward, and add no value after it.
    The rows run out.   Bootstrap from the last row of next_values. After
                        k rewards, its factor is γᵏ.

    rewards       (steps, games)
    next_values   (steps, games)   V(s′); it is not 0 where the game has ended
    dones         (steps, games)   1.0 where that step ended a game, else 0.0
    n             1 or more; it may be larger than steps
    result        (steps, games)

Example, for one column with γ = 0.5 and n = 2:

    rewards       0     1     0     0
    next_values   9     9     4     8
    dones         0     1     0     0
    result        0.5   1     2     4
"""

import torch


def n_step_returns(rewards, next_values, dones, gamma, n):
    raise NotImplementedError  # Replace this line with your code.
