"""What a student would otherwise use: sb3-contrib's MaskablePPO, set as in the example.

It has no self-play, so it learns against `easy` from both seats.
"""

import torch
from clock import TREE, options, race
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import tttac.envs
from tttac.game.formats.notation import format_positions

chosen = options()
torch.set_num_threads(1)
games = make_vec_env(tttac.envs.GameEnv, 32, env_kwargs={"opponent": "easy", "seat": "both"})
model = MaskablePPO(
    "MlpPolicy", games, learning_rate=3e-3, n_steps=64, batch_size=512, ent_coef=0.05,
    seed=chosen.seed, device="cpu",
)  # fmt: skip
texts = format_positions(TREE.positions, TREE.board)
BOARDS = torch.stack([torch.as_tensor(tttac.envs.observation(text)) for text in texts])


@torch.no_grad()
def scores():
    return model.policy.get_distribution(BOARDS, action_masks=BOARDS == 0).distribution.probs


race(lambda: model.learn(32 * 64, reset_num_timesteps=False), scores, chosen.budget)
