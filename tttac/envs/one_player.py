"""The Gymnasium environment: one learner against a fixed opponent."""

from bisect import bisect
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from tttac.envs.game import CACHE_SIZE, RENDER_MODES, RunningGame, as_batch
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
        self._opponent = load(opponent, board).player
        self._seat = _SEAT.read("seat", seat)
        self.board = self._opponent.board
        self.render_mode = render_mode
        self._game = RunningGame(self.board, render_mode)
        self._is_x = True
        # For each position, the cumulative probabilities of the opponent's moves.
        self._cached_cdfs: dict[bytes, list[float]] = {}
        self._cache_size = CACHE_SIZE if is_repeatable(self._opponent) else 0
        if self._opponent.is_tabular:
            early = self._game.early_moves
            cdfs = self._opponent.choices(as_batch(early)).cumsum(0)
            self._cached_cdfs = dict(zip(early, cdfs.T.tolist(), strict=True))
        self.observation_space = spaces.Box(-1, 1, (self.board.cells,), np.float32)
        self.action_space = spaces.Discrete(self.board.cells)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray, dict[str, Any]]:
        super().reset(seed=seed)
        if self._seat == "both":
            self._is_x = self.np_random.random() < 0.5
        else:
            self._is_x = self._seat == "x"
        self._game.restart()
        if not self._is_x:
            self._reply()
        return self._observation_and_info()

    def step(self, action: Any) -> tuple[NDArray, float, bool, bool, dict[str, Any]]:
        reward = self._game.play(action)
        if not self._game.turn.over:
            reward -= self._reply()
        observation, info = self._observation_and_info()
        return observation, reward, self._game.turn.over, False, info

    def action_masks(self) -> NDArray:
        """True for each free cell, as sb3-contrib's MaskablePPO asks."""
        return self._game.action_mask()

    def render(self) -> Any:
        return self._game.render()

    def _reply(self) -> float:
        turn = self._game.turn
        cdf = self._cached_cdfs.get(turn.stones)
        if cdf is None:
            cdf = self._opponent.choices(turn.position()[:, None]).cumsum().tolist()
            if len(self._cached_cdfs) < self._cache_size:
                self._cached_cdfs[turn.stones] = cdf
        # For a single game, `bisect` makes a whole step 40% faster than `sample_from_cdf` does.
        return self._game.play(bisect(cdf, self.np_random.random() * cdf[-1]))

    def _observation_and_info(self) -> tuple[NDArray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._game.action_mask().view(np.int8)}
        return self._game.seen_by(self._is_x).astype(np.float32), info


def observation(position: str) -> NDArray:
    """What `tttac/Game-v0` shows the side to move in a position such as `XO./.X./...`.

    It turns a model that was trained there into a `policy(position)` for tttac to judge or play.
    """
    rows, columns = shape_of(position) or (CLASSIC.rows, CLASSIC.columns)
    # With the longest possible lines, no position on a board of this shape counts as finished.
    board = Board(rows, columns, min(max(rows, columns), 6))
    return parse_position(position, board).astype(np.float32)
