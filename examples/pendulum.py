"""The same `loss`, `gae` and loop as in cartpole.py, with continuous actions.

An action is now a real number, the torque. Only the policy changes: it is a Gaussian in place of a
softmax. The loss needs nothing from it but log π(a|s) and the entropy.

python examples/pendulum.py [FOLDER]
"""

from types import SimpleNamespace

import torch
from cartpole import layers, main
from torch import nn
from torch.distributions import Independent, Normal

SETTINGS = SimpleNamespace(gamma=0.9, lam=0.9, clip=0.2, entropy=0.0, rate=0.003)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.mean = layers(3, 1)
        self.log_std = nn.Parameter(torch.zeros(1))
        self.critic = layers(3, 1)

    def forward(self, states):
        gaussian = Normal(self.mean(states), self.log_std.exp())
        # Independent sums the log-probabilities over the action's axis, which leaves one for each.
        return Independent(gaussian, 1), self.critic(states).squeeze(-1)


if __name__ == "__main__":
    main("Pendulum-v1", Model, SETTINGS, updates=100)  # A random policy earns about −1,200.
