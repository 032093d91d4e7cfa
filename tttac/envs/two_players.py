"""The PettingZoo environment: two learners who take turns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tttac.envs.game import RunningGame
from tttac.envs.one_player import GameEnv
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC, Board


class TwoPlayerEnv(AECEnv):  # type: ignore[misc]
    """`player_1` is X. An observation is as in PettingZoo's own board games.

    `observation` is (rows, columns, 2): the observer's stones, then the other's. `action_mask` has
    a 1 for each cell that the observer may play now.
    """

    metadata = GameEnv.metadata | {"name": "tttac_v0", "is_parallelizable": False}

    def __init__(self, board: str | Board = CLASSIC, render_mode: str | None = None) -> None:
        super().__init__()
        self.board = Board.parse(board)
        self.render_mode = render_mode
        self._game = RunningGame(self.board, render_mode)
        self.possible_agents = ["player_1", "player_2"]
        self._shape = self.board.rows, self.board.columns, 2
        self._sides = np.array([1, -1], np.int8)
        self.action_spaces = {
            agent: spaces.Discrete(self.board.cells) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, self._shape, np.int8),
                action_mask=spaces.Box(0, 1, (self.board.cells,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._game.restart()
        self.agents = list(self.possible_agents)
        self.agent_selection = "player_1"
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, NDArray]:
        stones = self._game.seen_by(agent == "player_1")
        may_move = agent == self.agent_selection and not self._game.turn.over
        free = self._game.action_mask().view(np.int8) if may_move else np.zeros_like(stones)
        planes = (stones[:, None] == self._sides).view(np.int8).reshape(self._shape)
        return {"observation": planes, "action_mask": free}

    def action_masks(self) -> NDArray:
        """True for each free cell."""
        return self._game.action_mask()

    def step(self, action: Any) -> None:
        if self._game.turn.over and getattr(self, "agents", None):
            self._was_dead_step(action)
            return
        reward = self._game.play(action)
        mover = self.agent_selection
        other = "player_2" if mover == "player_1" else "player_1"
        self.agent_selection = other
        if self._game.turn.over:
            self.rewards |= {mover: reward, other: 0.0 - reward}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | NDArray | None:
        return self._game.render()

    def close(self) -> None:
        """There is nothing to release."""
