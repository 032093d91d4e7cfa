"""The rules of k in a row. They work on batches of positions, in NumPy or in torch."""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic

import numpy as np

from tttac.game.arrays import Array, NDArray, take
from tttac.game.board import Board

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
"""The step in rows and in columns along a line: across, down, and on the two diagonals."""


@cache
def winning_lines(board: Board) -> tuple[NDArray, NDArray]:
    """Return the cells of each line, (k, lines), and the index of its direction, (lines,)."""
    lines = []
    directions = []
    for direction, (down, right) in enumerate(DIRECTIONS):
        for first_cell in range(board.cells):
            row, column = divmod(first_cell, board.columns)
            last_row = row + down * (board.k - 1)
            last_column = column + right * (board.k - 1)
            if board.contains(last_row, last_column):
                step = down * board.columns + right
                lines.append([first_cell + i * step for i in range(board.k)])
                directions.append(direction)
    return np.array(lines).T.copy(), np.array(directions)


def is_cramped(board: Board) -> bool:
    """Whether the board has so few lines for each cell that good players mostly draw."""
    _, directions = winning_lines(board)
    return len(directions) < (board.k - 3) * board.cells


def x_to_move(positions: NDArray) -> NDArray:
    """X moves first, so it is X's turn whenever both sides have the same number of stones."""
    return np.asarray(positions.sum(0, dtype=np.int8) == 0)


class Rules(Generic[Array]):
    """The rules of one board.

    `place` converts a NumPy table to the type and the device of the positions. For example, it
    can be `np.asarray` or `torch.as_tensor`.
    """

    def __init__(self, board: Board, place: Callable[[NDArray], Array]) -> None:
        self.board = board
        self.lines: Array = place(winning_lines(board)[0])
        self.cell_index: Array = place(np.arange(board.cells)[:, None])
        self.empty: Array = place(np.zeros((board.cells, 1), np.int8))

    def along_lines(self, marks: Array) -> Array:
        """Sum the int8 `marks` of the cells on each line: (lines, games)."""
        on_lines = take(marks, self.lines.reshape(-1))
        on_lines = on_lines.reshape(*self.lines.shape, *marks.shape[1:])  # (k, lines, games)
        sums: Array = on_lines.sum(0, dtype=marks.dtype)
        return sums

    def completed_lines(self, positions: Array) -> Array:
        """Return a mask of the lines that the side that just moved has filled: (lines, games)."""
        completed: Array = self.along_lines(positions) == -self.board.k
        return completed

    def result(self, positions: Array) -> tuple[Array, Array]:
        """Whether the side that just moved has won, and whether the game is over: (games,)."""
        won: Any = self.completed_lines(positions).any(0)
        board_is_full = (positions != 0).all(0)
        return won, won | board_is_full

    def play(self, positions: Array, cells: Array) -> tuple[Array, Array, Array]:
        """Play one free cell in each game.

        Return the new positions, whether each move won, and whether each game is over.
        """
        new_stones = self.cell_index == cells  # one-hot, (cells, games)
        # The sign changes because the new position is seen from the other side.
        after: Array = -(positions + new_stones)
        won, over = self.result(after)
        return after, won, over


@cache
def rules_of(board: Board) -> Rules[NDArray]:
    """Return the rules for positions that are NumPy arrays."""
    return Rules(board, np.asarray)
