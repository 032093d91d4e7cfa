"""PPO on Gymnasium's CartPole, with the same `loss` and `gae` that learn tic-tac-toe.

python examples/cartpole.py           use the learner's own two functions
python examples/cartpole.py FOLDER    use your answers, 10_gae.py and 13_ppo.py, from that folder
"""

import runpy
import sys
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

from tttac.learning import returns
from tttac.learning.methods import ppo

GAMES = 16  # This many episodes are played side by side.
STEPS = 64
EPOCHS = 10
REWARD_SCALE = 0.1  # It keeps the values small, so that the critic can fit them quickly.
SETTINGS = SimpleNamespace(gamma=0.98, lam=0.9, clip=0.2, entropy=0.0, rate=0.003)


def layers(inputs, outputs):
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.actor = layers(4, 2)  # The two actions push the cart to the left and to the right.
        self.critic = layers(4, 1)

    def forward(self, states):
        return Categorical(logits=self.actor(states)), self.critic(states).squeeze(-1)


def load_loss_and_gae(folder=None):
    if folder is None:
        return ppo.loss, returns.gae
    loss = runpy.run_path(str(Path(folder, "13_ppo.py")))["loss"]
    gae = runpy.run_path(str(Path(folder, "10_gae.py")))["gae"]
    return loss, gae


@torch.no_grad()
def play_step(model, envs, states, gamma):
    """One step of every episode. Each environment's next state replaces its entry in `states`."""
    state = torch.tensor(np.array(states))
    distribution, value = model(state)
    action = distribution.sample()
    results = [env.step(each.numpy()) for env, each in zip(envs, action, strict=True)]
    next_states, rewards, terminated, truncated, _ = zip(*results, strict=True)
    for game, env in enumerate(envs):
        states[game] = next_states[game]
        if terminated[game] or truncated[game]:
            states[game], _ = env.reset()

    _, next_value = model(torch.tensor(np.array(next_states)))
    done = torch.tensor(terminated) | torch.tensor(truncated)
    # An episode that only ran out of time would have gone on, so its value stands for the rest.
    ran_out_of_time = done & ~torch.tensor(terminated)
    reward = REWARD_SCALE * torch.tensor(rewards).float() + gamma * next_value * ran_out_of_time
    return state, action, distribution.log_prob(action), value, reward, next_value, done.float()


def train(name, model, settings, loss, gae):
    """After each update, this yields the returns of the latest episodes."""
    envs = [gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(name)) for _ in range(GAMES)]
    current_states = [env.reset(seed=game)[0] for game, env in enumerate(envs)]
    optimiser = torch.optim.Adam(model.parameters(), lr=settings.rate)
    while True:
        steps = [play_step(model, envs, current_states, settings.gamma) for _ in range(STEPS)]
        rollout = [torch.stack(column) for column in zip(*steps, strict=True)]
        states, actions, log_probs, values, rewards, next_values, dones = rollout
        advantages = gae(rewards, values.clone(), next_values, dones, settings.gamma, settings.lam)
        for _ in range(EPOCHS):
            distribution, new_values = model(states)
            batch = SimpleNamespace(
                log_prob=distribution.log_prob(actions).flatten(),
                entropy=distribution.entropy().flatten(),
                value=new_values.flatten(),
                old_log_prob=log_probs.flatten(),
                old_value=values.flatten(),
                target=(values + advantages).flatten(),
            )
            optimiser.zero_grad()
            loss(batch, settings).backward()
            optimiser.step()
        yield [env.return_queue[-1] for env in envs if env.return_queue]


def main(name, model_class, settings, updates):
    torch.manual_seed(0)
    torch.set_num_threads(1)  # The network is so small that more threads only cost time.
    loss, gae = load_loss_and_gae(*sys.argv[1:2])
    training = train(name, model_class(), settings, loss, gae)
    for update, latest in enumerate(islice(training, updates), start=1):
        if update % 5 == 0:
            print(f"{update * STEPS * GAMES:7,} steps: mean return {np.mean(latest):.0f}")


if __name__ == "__main__":
    main("CartPole-v1", Model, SETTINGS, updates=50)  # 475 counts as solved, and 500 is the most.
