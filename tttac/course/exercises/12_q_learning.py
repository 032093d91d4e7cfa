"""Exercise 12 of 13: Q-learning, which has no actor.

If you know Q, you need no actor: play the legal move with the largest Q. But
an agent that always does so never tries anything new. So with the probability
ε (epsilon), it plays any legal move, which may also be the best one:

    π(a|s) = ε / (number of legal moves)   for each legal move,
             plus 1 − ε                    for the best legal move

If several moves are equally good, choose one or share the 1 − ε among them.

Q(s,a) learns toward a target that assumes the best next move, whichever move
is really played next. That makes Q-learning an off-policy method.

    target = r + γ · max Q(s′,a′), over the legal moves a′
    target = r   if the game has ended; s′ may then have no legal move

The last axis is the cells. In q and legal, any axes may come before it.

    q                (..., cells)            Q can be negative
    legal            (..., cells)            True for a free cell
    next_q           (steps, games, cells)   Q(s′,·)
    next_legal       (steps, games, cells)
    rewards, dones   (steps, games)          dones is 1.0 where the game ended

Example: q = [1, 2, 9], legal = [True, True, False] and ε = 0.2 give the
probabilities [0.1, 0.9, 0].
"""

import torch


def epsilon_greedy(q, legal, epsilon):
    # Return the probabilities, with the shape of q. Do not sample a move.
    raise NotImplementedError  # Replace this line with your code.


def q_target(rewards, next_q, next_legal, dones, gamma):
    # Return the targets, with the shape of rewards.
    raise NotImplementedError  # Replace this line with your code.
