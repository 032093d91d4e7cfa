"""Perfect play on a board of up to 16 cells, solved in bulk from the full board backwards.

The positions with n stones form a matrix. A row says which cells are taken, and a column which of
those n stones are X's. Both are bit masks, so a move only picks rows and columns of the next
matrix, and the ten million positions of 4×4 need no tree.
"""

from functools import lru_cache

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.formats.notation import switch_view
from tttac.game.rules import rules_of

TAKEN = -100
"""The score of a cell that cannot be played."""


def _with_stone(pattern: NDArray, slot: NDArray | int, is_x: bool) -> NDArray:
    """The pattern of X's stones after a new stone goes in between the others, at `slot`."""
    below = pattern & ((1 << slot) - 1)
    return np.asarray((pattern - below) << 1 | is_x << slot | below)


class Tablebase:
    """A score is for the side to move: 0 for a draw, else ±(1 + the free cells at the end)."""

    def __init__(self, board: Board) -> None:
        cells, masks = board.cells, np.arange(1 << board.cells)
        self._by_size = [masks[np.bitwise_count(masks) == n] for n in range(cells + 1)]
        self._rank = np.empty_like(masks)  # of a mask, among those with as many bits
        for of_a_size in self._by_size:
            self._rank[of_a_size] = np.arange(len(of_a_size))
        lines = (1 << rules_of(board).lines).sum(0)[:, None]
        self._holds_a_line = (masks & lines == lines).any(0)
        self._cells = cells
        self._scores: dict[int, NDArray] = {}
        for stones in range(cells, 0, -1):
            self._scores[stones] = self._solve(stones)

    def _solve(self, stones: int) -> NDArray:
        taken, patterns = self._by_size[stones], self._by_size[(stones + 1) // 2]
        patterns = patterns[patterns < 1 << stones]
        bits = 1 << np.arange(self._cells)
        is_taken = taken[:, None] & bits > 0
        x_moves = stones % 2 == 0

        scores = np.full((len(taken), len(patterns)), TAKEN * (stones < self._cells), np.int8)
        slots = is_taken.cumsum(1)
        for slot in range(stones + 1 if stones < self._cells else 0):
            columns = self._rank[_with_stone(patterns, slot, x_moves)]
            after = -self._scores[stones + 1].take(columns, 1)
            for cell in range(slot, slot + self._cells - stones):
                rows = np.flatnonzero(~is_taken[:, cell] & (slots[:, cell] == slot))
                moved = after[self._rank[taken[rows] | 1 << cell]]
                scores[rows] = np.maximum(scores[rows], moved)

        # Where the side that just moved has a line, the game is already lost.
        stone_bits = bits[is_taken.nonzero()[1]].reshape(len(taken), stones).astype(np.float32)
        is_theirs = (patterns >> np.arange(stones)[:, None] & 1) != x_moves
        theirs = (stone_bits @ is_theirs.astype(np.float32)).astype(np.uint16)
        scores[self._holds_a_line[theirs]] = stones - self._cells - 1
        return scores

    def move_scores(self, positions: NDArray) -> NDArray:
        """The score of each move of unfinished positions: (cells, positions)."""
        is_taken, bits = positions != 0, 1 << np.arange(self._cells)
        taken, stones, slots = bits @ is_taken, is_taken.sum(0), is_taken.cumsum(0) - is_taken
        patterns = ((switch_view(positions) > 0) << slots).sum(0)
        scores = np.full(positions.shape, TAKEN, np.int8)
        for count in np.unique(stones).tolist():
            cell, which = (~is_taken & (stones == count)).nonzero()
            rows = self._rank[taken[which] | bits[cell]]
            columns = self._rank[_with_stone(patterns[which], slots[cell, which], count % 2 == 0)]
            scores[cell, which] = -self._scores[count + 1][rows, columns]
        return scores


@lru_cache(maxsize=4)
def tablebase(board: Board) -> Tablebase:
    return Tablebase(board)
