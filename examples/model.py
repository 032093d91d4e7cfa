"""A small convolutional network of your own, for any board. It learns by the built-in A2C loss.

tttac check model.py --board 6x7:4                     check its shapes and gradients
tttac --code model.py                                  watch it learn
tttac train mine --code model.py --until unbeatable    train it, and save the agent
"""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, board):
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Conv2d(2, 32, 3, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32 * board.cells, 128),
            nn.LayerNorm(128),
            nn.ReLU(),
        )
        self.actor = nn.Linear(128, board.cells)
        self.critic = nn.Linear(128, 1)

    def forward(self, boards):  # (games, rows, columns): +1 the side to move, -1 the other, 0 free
        planes = torch.stack([boards > 0, boards < 0], dim=1).float()
        hidden = self.trunk(planes)
        return self.actor(hidden), self.critic(hidden).squeeze(-1)  # logits and values
