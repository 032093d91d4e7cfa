"""One-step actor-critic, as a whole program."""

from collections.abc import Iterator

import torch
from torch import nn
from torch.distributions import Categorical

from tttac.envs import GameEnv
from tttac.learning.settings import Settings


def train(model: nn.Module, env: GameEnv, settings: Settings) -> Iterator[float]:
    optimiser = torch.optim.Adam(model.parameters(), lr=settings.rate)
    while True:
        state, _ = env.reset()
        done = False
        while not done:
            logits, value = model(state)
            legal = torch.as_tensor(state == 0)
            distribution = Categorical(logits=logits.masked_fill(~legal, -torch.inf))
            action = distribution.sample()
            next_state, reward, done, _, _ = env.step(action.item())

            next_value = 0.0 if done else model(next_state)[1].detach()
            delta = reward + settings.gamma * next_value - value
            actor_loss = -distribution.log_prob(action) * delta.detach()
            critic_loss = delta**2
            loss = actor_loss + critic_loss

            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            yield loss.item()
            state = next_state
