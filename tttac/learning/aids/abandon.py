"""Abandoning games: when few lines are still open, a draw is almost certain and teaches little."""

import torch
from torch import Tensor

from tttac.agent.networks.cell_features import counter_for
from tttac.agent.networks.layers import positions_for_counting
from tttac.learning.settings import Settings
from tttac.learning.vector_env import VectorEnv


def abandon_drawn_games(env: VectorEnv, settings: Settings) -> Tensor:
    """Restart those games, and count them. It happens between rollouts, where returns bootstrap."""
    boards = env.observe().boards
    lines = counter_for(settings.board, boards.device).lines
    is_open = torch.as_tensor(
        lines.open_lines(positions_for_counting(boards)).any(0)
    )  # (lines, games)
    abandoned = is_open.float().mean(0) < settings.abandon
    env.restart(abandoned)
    return abandoned.sum()
