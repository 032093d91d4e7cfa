"""The lines that a side can still fill, and the cells that they run through."""

from functools import cache

import numpy as np

from tttac.game.arrays import Array, library, small, small_sum, take
from tttac.game.board import Board
from tttac.game.rules import Rules, rules_of


class Lines:
    def __init__(self, rules: Rules) -> None:
        self.board, self._along_lines, self._through = rules.board, rules.along_lines, rules.through
        self._stone_counts = rules.place(np.arange(rules.board.k, dtype=np.int8)[:, None, None])

    def open_lines(self, positions: Array) -> Array:
        """Lines that one side can still fill, by kind: (2k − 1, lines, games).

        Kind 0 is empty; kind j holds j of the mover's stones; kind k − 1 + j, j of the other's.
        """
        own, other = self._along_lines(positions > 0), self._along_lines(positions < 0)
        kinds = (
            (own == self._stone_counts) & (other == 0),
            (other == self._stone_counts[1:]) & (own == 0),
        )
        return library(positions).concatenate(kinds)

    def at_cells(self, per_line: Array) -> Array:
        """From (n, lines, games) to the lines through each cell: (n, k, 4, cells, games)."""
        xp = library(per_line)
        padded = xp.concatenate([per_line, xp.zeros_like(per_line[:, :1])], 1)
        through = take(padded, self._through.reshape(-1), 1)
        return through.reshape(len(per_line), *self._through.shape, -1)

    def line_counts(self, positions: Array, open_lines: Array | None = None) -> Array:
        """Open lines through each free cell, by kind and direction: (2k − 1, 4, cells, games)."""
        lines = self.open_lines(positions) if open_lines is None else open_lines
        return small_sum(self.at_cells(lines), 1) * small(positions == 0)

    def finishing_cells(self, positions: Array) -> tuple[Array, Array]:
        """The cells that would win for the mover, and for the other side: (cells, games)."""
        counts = self.line_counts(positions)
        return (counts[self.board.k - 1] > 0).any(0), (counts[-1] > 0).any(0)


@cache
def lines_of(board: Board) -> Lines:
    """For NumPy arrays."""
    return Lines(rules_of(board))
