"""The rules of k in a row, on batches of positions, for NumPy and torch alike."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from tttac.game.arrays import Array, Host, cast, library, small_sum, take
from tttac.game.board import Board

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def _lines(board: Board) -> tuple[Host, Host, Host]:
    """Each line's cells, (k, lines), and direction; and the lines through a cell, (k, 4, cells).

    Where fewer than k lines pass in a direction, the entry is one past the last line.
    """
    lines: list[list[int]] = []
    directions: list[int] = []
    through = np.full((board.k, len(DIRECTIONS), board.cells), -1)
    for direction, (down, right) in enumerate(DIRECTIONS):
        for first in range(board.cells):
            row, column = divmod(first, board.columns)
            last_row, last_column = row + down * (board.k - 1), column + right * (board.k - 1)
            if last_row < board.rows and 0 <= last_column < board.columns:
                cells = [first + i * (down * board.columns + right) for i in range(board.k)]
                through[range(board.k), direction, cells] = len(directions)
                lines.append(cells)
                directions.append(direction)
    return (
        np.array(lines).T.copy(),
        np.array(directions),
        np.where(through < 0, len(lines), through),
    )


def x_to_move(positions: Array) -> Array:
    return small_sum(positions) == 0


class Rules:
    """The rules of one board. `place` puts their tables where the positions will live."""

    def __init__(self, board: Board, place: Callable[[Host], Array] = np.asarray) -> None:
        self.board, self.place = board, place
        self.lines, self.directions, self.through = map(place, _lines(board))
        self.cell_index = place(np.arange(board.cells)[:, None])
        self.empty = place(np.zeros((board.cells, 1), np.int8))

    @cached_property
    def incidence(self) -> Array:
        """1 where a line holds a cell: (lines, cells)."""
        return cast(self.lines[:, :, None] == self.cell_index.T, "float32").sum(0)

    def along_lines(self, marks: Array) -> Array:
        """The sum of `marks` over each line: (lines, games)."""
        return small_sum(take(marks, self.lines.reshape(-1)).reshape(*self.lines.shape, -1))

    def completed_lines(self, positions: Array) -> Array:
        """Which lines the side that just moved has filled: (lines, games)."""
        return self.along_lines(positions) == -self.board.k

    def result(self, positions: Array) -> tuple[Array, Array]:
        """Whether the side that just moved has won, and whether the game is over: (games,)."""
        won = self.completed_lines(positions).any(0)
        return won, won | (positions != 0).all(0)

    def play(self, positions: Array, cells: Array) -> tuple[Array, Array, Array]:
        """Play a free cell in each game: the position the other side now sees, won, over."""
        after = library(positions).where(self.cell_index == cells, -1, -positions)
        return after, *self.result(after)


@cache
def rules_of(board: Board) -> Rules:
    """The rules for NumPy arrays."""
    return Rules(board)
