"""The Gymnasium environment: one learner against a fixed opponent."""

from bisect import bisect
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from tttac.envs.game import REMEMBERED, RENDER_MODES, RunningGame, as_batch
from tttac.evaluation.agents import AgentLike, load
from tttac.evaluation.match import is_repeatable
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import parse_position, shape_of
from tttac.learning.settings import Spec

_SEAT = Spec(
    str, "The learner's side; with both, a coin decides each game", choices=("x", "o", "both")
)


class GameEnv(gymnasium.Env[NDArray, Any]):
    """The learner against a fixed agent, whose reply is part of each step.

    An observation has a float for each cell: +1 the learner, −1 the opponent, 0 free.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}

    def __init__(
        self,
        board: str | Board | None = None,
        opponent: AgentLike = "random",
        seat: str = "x",
        render_mode: str | None = None,
    ) -> None:
        self._opponent, self._seat = load(opponent, board).player, _SEAT.read("seat", seat)
        self.board, self.render_mode = self._opponent.board, render_mode
        self._game, self._is_x = RunningGame(self.board, render_mode), True
        self._replies: dict[bytes, list[float]] = {}
        self._most_replies = REMEMBERED if is_repeatable(self._opponent) else 0
        if self._opponent.is_tabular:
            early = self._game.early_moves
            running_sums = self._opponent.choices(as_batch(early)).cumsum(0).T.tolist()
            self._replies = dict(zip(early, running_sums, strict=True))
        self.observation_space = spaces.Box(-1, 1, (self.board.cells,), np.float32)
        self.action_space = spaces.Discrete(self.board.cells)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray, dict[str, Any]]:
        super().reset(seed=seed)
        self._is_x = self.np_random.random() < 0.5 if self._seat == "both" else self._seat == "x"
        self._game.restart()
        if not self._is_x:
            self._reply()
        return self._observed()

    def step(self, action: Any) -> tuple[NDArray, float, bool, bool, dict[str, Any]]:
        reward = self._game.play(action)
        if not self._game.turn.over:
            reward -= self._reply()
        observation, info = self._observed()
        return observation, reward, self._game.turn.over, False, info

    def action_masks(self) -> NDArray:
        """True for each free cell, as sb3-contrib's MaskablePPO asks."""
        return self._game.free()

    def render(self) -> Any:
        return self._game.render()

    def _reply(self) -> float:
        turn = self._game.turn
        if (running_sums := self._replies.get(turn.stones)) is None:
            running_sums = self._opponent.choices(turn.position()[:, None]).cumsum().tolist()
            if len(self._replies) < self._most_replies:
                self._replies[turn.stones] = running_sums
        return self._game.play(bisect(running_sums, self.np_random.random() * running_sums[-1]))

    def _observed(self) -> tuple[NDArray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._game.free().view(np.int8)}
        return self._game.seen_by(self._is_x).astype(np.float32), info


def observation(position: str) -> NDArray:
    """What `tttac/Game-v0` shows the side to move in a position such as `XO./.X./...`.

    It turns a model that was trained there into a `policy(position)` for tttac to judge or play.
    """
    rows, columns = shape_of(position) or (CLASSIC.rows, CLASSIC.columns)
    # Lines of the greatest length, so that no game on a board of this shape is taken as over.
    board = Board(rows, columns, min(max(rows, columns), 6))
    return parse_position(position, board).astype(np.float32)
