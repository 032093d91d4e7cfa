"""The game for other libraries: `gymnasium.make("tttac/Game-v0")`, and `aec()` for PettingZoo.

An action is a cell, in reading order from 0. Playing a taken cell loses the game.
"""

from typing import TYPE_CHECKING

import gymnasium

from tttac.envs.one_player import GameEnv, observation
from tttac.game.board import CLASSIC, Board
from tttac.support.extras import require

if TYPE_CHECKING:
    from tttac.envs.two_players import TwoPlayerEnv

__all__ = ["GameEnv", "aec", "observation"]


def aec(board: str | Board = CLASSIC, render_mode: str | None = None) -> "TwoPlayerEnv":
    """The game for two learners, in PettingZoo's turn-by-turn interface."""
    require("pettingzoo", "tttac.envs.aec")
    from tttac.envs.two_players import TwoPlayerEnv

    return TwoPlayerEnv(board, render_mode)


# Without wrappers, which would hide `action_masks`. The game checks the order of calls itself.
gymnasium.register(
    "tttac/Game-v0", "tttac.envs:GameEnv", order_enforce=False, disable_env_checker=True
)
