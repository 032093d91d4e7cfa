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
CACHE_SIZE = 2**13  # This is enough for every position of 3×3.
_IS_ZERO = bytes([1] + [0] * 255)  # A table for `bytes.translate`.


class _Turn(NamedTuple):
    """A position as the side to move sees it. The stones are bytes, to be a dictionary's key."""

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
        self.board = board
        self._render_mode = render_mode
        self.turn = _Turn(bytes(board.cells), over=True)
        self.early_moves = _early_moves(board)

    def restart(self) -> None:
        self.turn = _Turn(bytes(self.board.cells))

    def play(self, action: Any) -> float:
        """Play a move, and return the mover's reward. A taken cell leaves the board as it was."""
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

    def action_mask(self) -> NDArray:
        """The action mask. It equals `position() == 0`, and takes half the time."""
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
    stones = [position.tobytes() for position in after.T]
    return list(map(_Turn, stones, won.tolist(), over.tolist()))


def as_batch(positions: Collection[bytes]) -> NDArray:
    return np.frombuffer(b"".join(positions), np.int8).reshape(len(positions), -1).T


@lru_cache(maxsize=4)
def _early_moves(board: Board) -> dict[bytes, dict[int, _Turn]]:
    """The results of the first moves. The rules are fast for a batch, and slow for one game."""
    moves: dict[bytes, dict[int, _Turn]] = defaultdict(dict)
    ply = [bytes(board.cells)]
    while ply and len(ply) * ply[0].count(0) <= CACHE_SIZE:
        cells, parents = (as_batch(ply) == 0).nonzero()
        turns = _turns_after(board, as_batch(ply)[:, parents], cells)
        for parent, cell, turn in zip(parents.tolist(), cells.tolist(), turns, strict=True):
            moves[ply[parent]][cell] = turn
        ply = list({turn.stones for turn in turns if not turn.over})
    return dict(moves)
