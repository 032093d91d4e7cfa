"""Exercise 1 of 13: a network with two heads.

An actor-critic agent asks two questions about a position s:

    the actor:   Which move should I play?   one score, a logit, for each cell
    the critic:  How well am I doing?        one number, the value V(s)

Both answers depend on the same facts about the board. So one stack of layers,
the trunk, reads the board, and two small layers, the heads, give the answers:

                                   ┌─ Linear ─ logits
    boards ─ Flatten ─ Linear ─ ReLU
                                   └─ Linear ─ values

    boards   (games, rows, columns)   +1 my stone, −1 the other's, 0 free
    logits   (games, cells)           any real numbers; no softmax here
    values   (games,)                 not (games, 1)

Use board.cells in place of 9, and your network will fit any board.
"""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, board):
        super().__init__()
        # Make the trunk, with about 128 hidden units, and the two heads.
        raise NotImplementedError  # Replace this line with your code.

    def forward(self, boards):
        # Return the pair (logits, values).
        raise NotImplementedError  # Replace this line with your code.
