"""Exercise 10 of 13: generalised advantage estimation (GAE).

Which n is best? GAE does not choose. It takes a weighted mean of the n-step
advantages for every n, in which each has λ (lambda) times the weight of the
one before. That mean turns out to be a discounted sum of TD errors:

    δ[t] = r[t] + γ·V(s′) − V(s)     as in exercise 6
    A[t] = δ[t] + γλ·δ[t+1] + (γλ)²·δ[t+2] + …   until the game ends
         = δ[t] + γλ·A[t+1]

With λ = 0, A is the δ of exercise 7. With λ = 1, it is the G − V(s) of
exercise 5. Most programs use about 0.95. Nothing follows the last row.

    rewards       (steps, games)
    values        (steps, games)   V(s)
    next_values   (steps, games)   V(s′); it is not 0 where the game has ended
    dones         (steps, games)   1.0 where that step ended a game, else 0.0
    result        (steps, games)   the advantages A; they need no gradient

Example, for one column with γ = 1 and λ = 0.5: if δ is [0, 0, 1] and the game
ends in the third step, then A is [0.25, 0.5, 1].

Each file stands alone. To use your earlier functions, copy them here.
"""

import torch


def gae(rewards, values, next_values, dones, gamma, lam):
    raise NotImplementedError  # Replace this line with your code.
