"""Exercise 3 of 13: the return.

The reward comes only at the end of a game: +1 for a win, 0 for a draw and −1
for a loss. The earlier moves need their share of it. The return G of a move
is the sum of the rewards from that move on. It is also called reward-to-go.
The discount γ (gamma), from 0 to 1, makes a later reward count for less:

    G[t] = r[t] + γ·r[t+1] + γ²·r[t+2] + …   until the game ends
         = r[t] + γ·G[t+1]

Many games are played side by side, one in each column. When a game ends, a
new one begins in the next row, and its rewards do not belong to the old game.
Nothing follows the last row.

    rewards   (steps, games)
    dones     (steps, games)   1.0 where that step ended a game, else 0.0
    result    (steps, games)

Example, for one column with γ = 0.5:

    rewards   0     0     1     0    −1
    dones     0     0     1     0     1
    result    0.25  0.5   1    −0.5  −1
"""

import torch


def discounted_returns(rewards, dones, gamma):
    raise NotImplementedError  # Replace this line with your code.
