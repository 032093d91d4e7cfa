"""Open lines, and the cells that they pass through.

A line is k cells in a row. It is open if at most one side has stones on it, so that it can still
be completed. There are 2k − 1 kinds of open line. Kind 0 is empty, kind j holds j of the mover's
stones, and kind k − 1 + j holds j of the opponent's.
"""

from collections.abc import Callable
from functools import cache
from typing import Generic

import numpy as np

from tttac.game.arrays import Array, NDArray, array_module, as_int8, int8_sum, take
from tttac.game.board import Board
from tttac.game.rules import DIRECTIONS, Rules, winning_lines


def _lines_through(board: Board) -> NDArray:
    """Return the indexes of the lines through each cell: (k, directions, cells).

    Near an edge, fewer than k lines pass in a direction. The unused entries hold a padding
    index, which equals the number of lines.
    """
    lines, directions = winning_lines(board)
    line_count = len(directions)
    through = np.full((board.k, len(DIRECTIONS), board.cells), line_count)
    for place_in_line in range(board.k):
        through[place_in_line, directions, lines[place_in_line]] = np.arange(line_count)
    return through


class Lines(Generic[Array]):
    """Finds and counts the open lines in batches of positions. `place` is as for `Rules`."""

    def __init__(self, board: Board, place: Callable[[NDArray], Array]) -> None:
        self.board = board
        self._rules: Rules[Array] = Rules(board, place)
        self.through: Array = place(_lines_through(board))
        stone_counts = np.arange(board.k, dtype=np.int8)
        mover_codes = 1 + stone_counts
        opponent_codes = 1 + (board.k + 1) * stone_counts[1:]
        self.open_codes: Array = place(np.append(mover_codes, opponent_codes))  # one for each kind

    def codes(self, positions: Array) -> Array:
        """Encode both sides' stone counts on each line as one number: (lines, games).

        The code is 1 + the mover's stones + (k + 1) × the opponent's. 0 is left for padding.
        """
        marks = as_int8(positions > 0) + (self.board.k + 1) * as_int8(positions < 0)
        codes: Array = 1 + self._rules.along_lines(marks)
        return codes

    def by_kind(self, codes: Array) -> Array:
        """Return a mask for each kind of open line: (kinds, *codes.shape)."""
        broadcast_shape = (-1,) + (1,) * codes.ndim
        masks: Array = codes == self.open_codes.reshape(broadcast_shape)
        return masks

    def open_lines(self, positions: Array) -> Array:
        """Return a mask for each kind of open line: (kinds, lines, games)."""
        return self.by_kind(self.codes(positions))

    def padded(self, per_line: Array) -> Array:
        """Append a line of zeros to (…, lines, games), for the padding index in `through`."""
        xp = array_module(per_line)
        zeros = xp.zeros_like(per_line[..., :1, :])
        padded: Array = xp.concatenate([per_line, zeros], -2)
        return padded

    def at_cells(self, per_line: Array) -> Array:
        """Gather (n, lines, games) at each cell's lines: (n, k, directions, cells, games)."""
        gathered = take(self.padded(per_line), self.through.reshape(-1), 1)
        return gathered.reshape(len(per_line), *self.through.shape, -1)

    def line_counts(self, positions: Array, open_lines: Array | None = None) -> Array:
        """Count the open lines through each free cell: (kinds, directions, cells, games)."""
        if open_lines is None:
            open_lines = self.open_lines(positions)
        is_free = as_int8(positions == 0)
        counts: Array = int8_sum(self.at_cells(open_lines), 1) * is_free
        return counts

    def winning_moves(self, positions: Array) -> tuple[Array, Array]:
        """Return masks of the cells that win at once for the mover, and for the opponent.

        Each mask has the shape (cells, games).
        """
        sums = self._rules.along_lines(positions)
        mover_needs_one = sums == self.board.k - 1
        opponent_needs_one = sums == -(self.board.k - 1)
        lines: Array = array_module(sums).stack([mover_needs_one, opponent_needs_one])
        completes_a_line = int8_sum(self.line_counts(positions, lines), 1) > 0
        return completes_a_line[0], completes_a_line[1]


@cache
def lines_of(board: Board) -> Lines[NDArray]:
    """Return the `Lines` for positions that are NumPy arrays."""
    return Lines(board, np.asarray)
