"""Train sb3-contrib's MaskablePPO on tttac, judge it exactly, and keep it to play in the app.

pip install sb3-contrib pettingzoo
python maskable_ppo.py [STEPS]
"""

import sys

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import tttac
import tttac.envs

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 300_000
torch.set_num_threads(1)  # more threads only slow a network this small

games = make_vec_env(tttac.envs.GameEnv, 32, env_kwargs={"opponent": "easy", "seat": "both"})
model = MaskablePPO(
    "MlpPolicy", games, learning_rate=3e-3, n_steps=64, batch_size=512, ent_coef=0.05,
    seed=0, device="cpu",
)  # fmt: skip
model.learn(steps)


def policy(position):
    board = torch.as_tensor(tttac.envs.observation(position))[None]
    return model.policy.get_distribution(board, action_masks=board == 0).distribution.probs


agent = tttac.load(policy)
figures = agent.evaluate()
print(f"Optimal in {figures['optimal']:,} of {figures['positions']:,} positions")
agent.save("maskable-ppo", overwrite=True)
print("Play it with: tttac --agent maskable-ppo")
