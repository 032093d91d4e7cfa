"""The game for other libraries: `gymnasium.make("tttac/Game-v0")`, and `aec()` for PettingZoo.

An action is a cell, in reading order from 0. Playing a taken cell loses the game.
"""

import operator
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tttac.analysis.match import is_repeatable
from tttac.api.agents import AgentLike, load
from tttac.errors import UserError, quoted
from tttac.game.arrays import Host
from tttac.game.board import CLASSIC, Board
from tttac.game.notation import parse_position, shape_of, spell_position
from tttac.game.rules import rules_of
from tttac.learning.settings import Spec

try:
    import gymnasium
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ModuleNotFoundError as missing:
    raise UserError(f"tttac.envs needs {missing.name}: pip install gymnasium pettingzoo") from None

_SEAT = Spec(
    str, "The learner's side; with both, a coin decides each game", choices=("x", "o", "both")
)
_REMEMBERED = 2**13  # enough for all of 3×3
_IS_ZERO = bytes([1] + [0] * 255)


class _Turn(NamedTuple):
    """A position for the side to move. Bytes, so that it can be looked up."""

    stones: bytes
    lost: bool = False
    over: bool = False

    def position(self) -> Host:
        return np.frombuffer(self.stones, np.int8)


class _Game:
    """One game at a time, by the rules that everything else uses."""

    def __init__(self, board: Board, render_mode: str | None) -> None:
        if render_mode is not None and str(render_mode) not in ("ansi", "human"):
            raise UserError(f"render_mode {quoted(render_mode)}: must be ansi, human or None")
        self.board, self._render_mode = board, render_mode
        self.turn = _Turn(bytes(board.cells), over=True)
        self.early_moves = _early_moves(board)

    def restart(self) -> None:
        self.turn = _Turn(bytes(self.board.cells))

    def play(self, action: Any) -> float:
        """The reward for whoever moves. After a taken cell the board stays as it was."""
        if self.turn.over:
            raise UserError("no game is in progress: call reset()")
        try:
            cell = operator.index(action)
        except TypeError:
            cell = -1
        if not 0 <= cell < self.board.cells:
            raise UserError(f"action {quoted(action)}: a cell is 0 to {self.board.cells - 1}")
        if self.turn.stones[cell]:
            self.turn = self.turn._replace(over=True)
            return -1.0
        if known := self.early_moves.get(self.turn.stones):
            self.turn = known[cell]
        else:
            [self.turn] = _turns_after(self.board, self.turn.position()[:, None], np.array([cell]))
        return float(self.turn.lost)

    def seen_by(self, x: bool) -> Host:
        """+1 for that side's stones, and −1 for the other's."""
        x_to_move = (self.board.cells - self.turn.stones.count(0)) % 2 == 0
        return self.turn.position() if x == x_to_move else -self.turn.position()

    def free(self) -> Host:
        """As `position() == 0`, in half the time."""
        return np.frombuffer(bytearray(self.turn.stones.translate(_IS_ZERO)), bool)

    def render(self) -> str | None:
        picture = spell_position(self.turn.position(), self.board).replace("/", "\n")
        if self._render_mode == "human":
            print(picture, end="\n\n")
        return picture if self._render_mode == "ansi" else None


def _turns_after(board: Board, positions: Host, cells: Host) -> list[_Turn]:
    after, won, over = rules_of(board).play(positions, cells)
    return list(map(_Turn, map(np.ndarray.tobytes, after.T), won.tolist(), over.tolist()))


def _batch(positions: Collection[bytes]) -> Host:
    return np.frombuffer(b"".join(positions), np.int8).reshape(len(positions), -1).T


@lru_cache(maxsize=4)
def _early_moves(board: Board) -> dict[bytes, dict[int, _Turn]]:
    """The first plies, played in bulk, because the rules are slow for one game at a time."""
    moves: dict[bytes, dict[int, _Turn]] = defaultdict(dict)
    ply = [bytes(board.cells)]
    while ply and len(ply) * ply[0].count(0) <= _REMEMBERED:
        cells, parents = (_batch(ply) == 0).nonzero()
        turns = _turns_after(board, _batch(ply)[:, parents], cells)
        for parent, cell, turn in zip(parents.tolist(), cells.tolist(), turns, strict=True):
            moves[ply[parent]][cell] = turn
        ply = list({turn.stones for turn in turns if not turn.over})
    return dict(moves)


class GameEnv(gymnasium.Env[Host, Any]):
    """The learner against a fixed agent, whose reply is part of each step.

    An observation has a float for each cell: +1 the learner, −1 the opponent, 0 free.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 2}

    def __init__(
        self,
        board: str | Board | None = None,
        opponent: AgentLike = "random",
        seat: str = "x",
        render_mode: str | None = None,
    ) -> None:
        self._opponent, self._seat = load(opponent, board).player, _SEAT.read("seat", seat)
        self.board, self.render_mode = self._opponent.board, render_mode
        self._game, self._is_x = _Game(self.board, render_mode), True
        self._replies: dict[bytes, list[float]] = {}
        self._most_replies = _REMEMBERED if is_repeatable(self._opponent) else 0
        if self._opponent.instant:
            early = self._game.early_moves
            running_sums = self._opponent.choices(_batch(early)).cumsum(0).T.tolist()
            self._replies = dict(zip(early, running_sums, strict=True))
        self.observation_space = spaces.Box(-1, 1, (self.board.cells,), np.float32)
        self.action_space = spaces.Discrete(self.board.cells)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Host, dict[str, Any]]:
        super().reset(seed=seed)
        self._is_x = self.np_random.random() < 0.5 if self._seat == "both" else self._seat == "x"
        self._game.restart()
        if not self._is_x:
            self._reply()
        return self._observed()

    def step(self, action: Any) -> tuple[Host, float, bool, bool, dict[str, Any]]:
        reward = self._game.play(action)
        if not self._game.turn.over:
            reward -= self._reply()
        observation, info = self._observed()
        return observation, reward, self._game.turn.over, False, info

    def action_masks(self) -> Host:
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

    def _observed(self) -> tuple[Host, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._game.free().view(np.int8)}
        return self._game.seen_by(self._is_x).astype(np.float32), info


class TwoPlayerEnv(AECEnv):  # type: ignore[misc]
    """`player_1` is X. An observation is as in PettingZoo's own board games.

    `observation` is (rows, columns, 2): the observer's stones, then the other's. `action_mask` has
    a 1 for each cell that the observer may play now.
    """

    metadata = GameEnv.metadata | {"name": "tttac_v0", "is_parallelizable": False}

    def __init__(self, board: str | Board = CLASSIC, render_mode: str | None = None) -> None:
        super().__init__()
        self.board, self.render_mode = Board.parse(board), render_mode
        self._game = _Game(self.board, render_mode)
        self.possible_agents = ["player_1", "player_2"]
        self._shape = self.board.rows, self.board.columns, 2
        self._sides = np.array([1, -1], np.int8)
        self.action_spaces = {a: spaces.Discrete(self.board.cells) for a in self.possible_agents}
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
        self.agents, self.agent_selection = list(self.possible_agents), "player_1"
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Host]:
        stones = self._game.seen_by(agent == "player_1")
        may_move = agent == self.agent_selection and not self._game.turn.over
        free = self._game.free().view(np.int8) if may_move else np.zeros_like(stones)
        planes = (stones[:, None] == self._sides).view(np.int8).reshape(self._shape)
        return {"observation": planes, "action_mask": free}

    def action_masks(self) -> Host:
        """True for each free cell."""
        return self._game.free()

    def step(self, action: Any) -> None:
        if self._game.turn.over and getattr(self, "agents", None):
            self._was_dead_step(action)
            return
        reward, mover = self._game.play(action), self.agent_selection
        self.agent_selection = other = "player_2" if mover == "player_1" else "player_1"
        if self._game.turn.over:
            self.rewards |= {mover: reward, other: 0.0 - reward}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._game.render()

    def close(self) -> None:
        """There is nothing to release."""


def aec(board: str | Board = CLASSIC, render_mode: str | None = None) -> TwoPlayerEnv:
    """The game for two learners, in PettingZoo's turn-by-turn interface."""
    return TwoPlayerEnv(board, render_mode)


def observation(position: str) -> Host:
    """What `tttac/Game-v0` shows the side to move in a position such as `XO./.X./...`.

    It turns a model that was trained there into a `policy(position)` for tttac to judge or play.
    """
    rows, columns = shape_of(position) or (CLASSIC.rows, CLASSIC.columns)
    # Lines of the greatest length, so that no game on a board of this shape is taken as over.
    board = Board(rows, columns, min(max(rows, columns), 6))
    return parse_position(position, board).astype(np.float32)


# Without wrappers, which would hide `action_masks`. The game checks the order of calls itself.
gymnasium.register(
    "tttac/Game-v0", "tttac.envs:GameEnv", order_enforce=False, disable_env_checker=True
)
