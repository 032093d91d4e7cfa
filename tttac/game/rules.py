"""The rules of k in a row, on batches of positions, for NumPy and torch alike."""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic

import numpy as np

from tttac.game.arrays import Array, Host
from tttac.game.board import Board

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


@cache
def winning_lines(board: Board) -> tuple[Host, Host]:
    """Each line's cells, (k, lines), and the index of its direction, (lines,)."""
    lines, directions = [], []
    for direction, (down, right) in enumerate(DIRECTIONS):
        for first in range(board.cells):
            row, column = divmod(first, board.columns)
            last_row, last_column = row + down * (board.k - 1), column + right * (board.k - 1)
            if last_row < board.rows and 0 <= last_column < board.columns:
                lines.append([first + i * (down * board.columns + right) for i in range(board.k)])
                directions.append(direction)
    return np.array(lines).T.copy(), np.array(directions)


def x_to_move(positions: Host) -> Host:
    return np.asarray(positions.sum(0, dtype=np.int8) == 0)


class Rules(Generic[Array]):
    """The rules of one board. `place` puts their tables where the positions will live."""

    def __init__(self, board: Board, place: Callable[[Host], Array]) -> None:
        self.board = board
        self.lines: Array = place(winning_lines(board)[0])
        self.cell_index: Array = place(np.arange(board.cells)[:, None])
        self.empty: Array = place(np.zeros((board.cells, 1), np.int8))

    def along_lines(self, marks: Array) -> Array:
        """The sum of int8 `marks` over each line: (lines, games)."""
        cells = self.lines.reshape(-1)
        taken = (
            marks.take(cells, 0) if isinstance(marks, np.ndarray) else marks.index_select(0, cells)
        )
        sums: Array = taken.reshape(*self.lines.shape, *marks.shape[1:]).sum(0, dtype=marks.dtype)
        return sums

    def completed_lines(self, positions: Array) -> Array:
        """Which lines the side that just moved has filled: (lines, games)."""
        completed: Array = self.along_lines(positions) == -self.board.k
        return completed

    def result(self, positions: Array) -> tuple[Array, Array]:
        """Whether the side that just moved has won, and whether the game is over: (games,)."""
        won: Any = self.completed_lines(positions).any(0)
        return won, won | (positions != 0).all(0)

    def play(self, positions: Array, cells: Array) -> tuple[Array, Array, Array]:
        """Play a free cell in each game: the position the other side now sees, won, over."""
        after: Array = -(positions + (self.cell_index == cells))
        won, over = self.result(after)
        return after, won, over


@cache
def rules_of(board: Board) -> Rules[Host]:
    """The rules for NumPy arrays."""
    return Rules(board, np.asarray)
