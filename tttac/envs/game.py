"""The game in progress, which both environments share."""

import operator
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tttac.envs.picture import draw_position
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.formats.notation import format_position
from tttac.game.rules import rules_of
from tttac.support.errors import UserError, quoted

RENDER_MODES = ["ansi", "human", "rgb_array"]
REMEMBERED = 2**13  # enough for all of 3×3
_IS_ZERO = bytes([1] + [0] * 255)


class _Turn(NamedTuple):
    """A position for the side to move. Bytes, so that it can be looked up."""

    stones: bytes
    lost: bool = False
    over: bool = False

    def position(self) -> NDArray:
        return np.frombuffer(self.stones, np.int8)


class RunningGame:
    """One game at a time, by the rules that everything else uses."""

    def __init__(self, board: Board, render_mode: str | None) -> None:
        if render_mode is not None and str(render_mode) not in RENDER_MODES:
            modes = ", ".join(RENDER_MODES)
            raise UserError(f"render_mode {quoted(render_mode)}: must be {modes} or None")
        self.board, self._render_mode = board, render_mode
        self.turn = _Turn(bytes(board.cells), over=True)
        self.early_moves = _early_moves(board)

    def restart(self) -> None:
        self.turn = _Turn(bytes(self.board.cells))

    def play(self, action: Any) -> float:
        """The reward for whoever moves. After a taken cell the board stays as it was."""
        if self.turn.over:
            raise UserError("no game is in progress: call reset()")
        if getattr(action, "shape", None) == (1,):  # as sampled for a batch of one observation
            action = action[0]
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

    def seen_by(self, x: bool) -> NDArray:
        """+1 for that side's stones, and −1 for the other's."""
        x_to_move = (self.board.cells - self.turn.stones.count(0)) % 2 == 0
        return self.turn.position() if x == x_to_move else -self.turn.position()

    def free(self) -> NDArray:
        """As `position() == 0`, in half the time."""
        return np.frombuffer(bytearray(self.turn.stones.translate(_IS_ZERO)), bool)

    def render(self) -> str | NDArray | None:
        if self._render_mode == "rgb_array":
            return draw_position(self.seen_by(x=True), self.board)
        picture = format_position(self.turn.position(), self.board).replace("/", "\n")
        if self._render_mode == "human":
            print(picture, end="\n\n")
        return picture if self._render_mode == "ansi" else None


def _turns_after(board: Board, positions: NDArray, cells: NDArray) -> list[_Turn]:
    after, won, over = rules_of(board).play(positions, cells)
    return list(map(_Turn, map(np.ndarray.tobytes, after.T), won.tolist(), over.tolist()))


def as_batch(positions: Collection[bytes]) -> NDArray:
    return np.frombuffer(b"".join(positions), np.int8).reshape(len(positions), -1).T


@lru_cache(maxsize=4)
def _early_moves(board: Board) -> dict[bytes, dict[int, _Turn]]:
    """The first plies, played in bulk, because the rules are slow for one game at a time."""
    moves: dict[bytes, dict[int, _Turn]] = defaultdict(dict)
    ply = [bytes(board.cells)]
    while ply and len(ply) * ply[0].count(0) <= REMEMBERED:
        cells, parents = (as_batch(ply) == 0).nonzero()
        turns = _turns_after(board, as_batch(ply)[:, parents], cells)
        for parent, cell, turn in zip(parents.tolist(), cells.tolist(), turns, strict=True):
            moves[ply[parent]][cell] = turn
        ply = list({turn.stones for turn in turns if not turn.over})
    return dict(moves)
