"""The lines that a side can still fill, and the cells that they run through."""

from collections.abc import Callable
from functools import cache
from typing import Generic

import numpy as np

from tttac.game.arrays import Array, Host, as_int8, int8_sum, library, take
from tttac.game.board import Board
from tttac.game.rules import DIRECTIONS, Rules, winning_lines


def _lines_through(board: Board) -> Host:
    """(k, 4, cells). Where fewer than k lines pass in a direction, one past the last line."""
    lines, directions = winning_lines(board)
    through = np.full((board.k, len(DIRECTIONS), board.cells), len(directions))
    through[np.arange(board.k)[:, None], directions, lines] = np.arange(len(directions))
    return through


class Lines(Generic[Array]):
    def __init__(self, board: Board, place: Callable[[Host], Array]) -> None:
        self.board = board
        self._rules: Rules[Array] = Rules(board, place)
        self.through: Array = place(_lines_through(board))
        stones = np.arange(board.k, dtype=np.int8)
        self.open_codes: Array = place(1 + np.append(stones, (board.k + 1) * stones[1:]))

    def codes(self, positions: Array) -> Array:
        """A number above 0 that tells how many stones each side has on a line: (lines, games)."""
        marks = as_int8(positions > 0) + (self.board.k + 1) * as_int8(positions < 0)
        codes: Array = 1 + self._rules.along_lines(marks)
        return codes

    def by_kind(self, codes: Array) -> Array:
        """Whether one side can still fill each line, by kind: (2k − 1, *codes.shape).

        Kind 0 is empty; kind j holds j of the mover's stones; kind k − 1 + j, j of the other's.
        """
        kinds: Array = codes == self.open_codes.reshape(-1, *[1] * codes.ndim)
        return kinds

    def open_lines(self, positions: Array) -> Array:
        """(2k − 1, lines, games)"""
        return self.by_kind(self.codes(positions))

    def padded(self, per_line: Array) -> Array:
        """(…, lines, games), with a 0 where `through` points past the last line."""
        xp = library(per_line)
        padded: Array = xp.concatenate([per_line, xp.zeros_like(per_line[..., :1, :])], -2)
        return padded

    def at_cells(self, per_line: Array) -> Array:
        """From (n, lines, games) to the lines through each cell: (n, k, 4, cells, games)."""
        through = take(self.padded(per_line), self.through.reshape(-1), 1)
        return through.reshape(len(per_line), *self.through.shape, -1)

    def line_counts(self, positions: Array, open_lines: Array | None = None) -> Array:
        """Open lines through each free cell, by kind and direction: (2k − 1, 4, cells, games)."""
        lines = self.open_lines(positions) if open_lines is None else open_lines
        counts: Array = int8_sum(self.at_cells(lines), 1) * as_int8(positions == 0)
        return counts

    def finishing_cells(self, positions: Array) -> tuple[Array, Array]:
        """The cells that would win for the mover, and for the other side: (cells, games)."""
        sums, one_short = self._rules.along_lines(positions), self.board.k - 1
        lines: Array = library(sums).stack([sums == one_short, sums == -one_short])
        wins, dangers = int8_sum(self.line_counts(positions, lines), 1) > 0
        return wins, dangers


@cache
def lines_of(board: Board) -> Lines[Host]:
    """For NumPy arrays."""
    return Lines(board, np.asarray)
