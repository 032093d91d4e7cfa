"""An endgame tablebase: perfect play on a board of up to 16 cells, by retrograde analysis.

The solver works backwards from the full board. The positions with n stones form a matrix. A row
stands for the set of taken cells. A column stands for a *pattern*, which says which of those n
stones, in reading order, belong to X. Both are bit masks. So a move only selects rows and columns
of the next matrix, and the ten million positions of 4×4 need no tree.
"""

from functools import lru_cache

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.formats.notation import switch_view
from tttac.game.rules import rules_of

TAKEN = -100
"""The score of a cell that cannot be played."""


def _insert_stone(pattern: NDArray, place: NDArray | int, is_x: bool) -> NDArray:
    """Return the pattern after a move. `place` is the number of stones before the new one."""
    earlier_stones = pattern & ((1 << place) - 1)
    later_stones = pattern - earlier_stones
    return np.asarray((later_stones << 1) | (is_x << place) | earlier_stones)


class Tablebase:
    """A score is for the side to move. It is 0 for a draw, or ±(1 + the free cells at the end)."""

    def __init__(self, board: Board) -> None:
        self._cells = board.cells
        self._cell_bits = 1 << np.arange(board.cells)
        masks = np.arange(1 << board.cells)
        bit_counts = np.bitwise_count(masks)
        self._masks_by_count = [masks[bit_counts == count] for count in range(board.cells + 1)]
        self._index = np.empty_like(masks)  # of each mask, among the masks with as many bits
        for group in self._masks_by_count:
            self._index[group] = np.arange(len(group))
        lines = (1 << rules_of(board).lines).sum(0)[:, None]
        self._contains_a_line = ((masks & lines) == lines).any(0)

        self._scores: dict[int, NDArray] = {}  # a matrix for each number of stones
        for stones in range(board.cells, 0, -1):
            self._scores[stones] = self._solve(stones)

    def _solve(self, stones: int) -> NDArray:
        """Score every position with this number of stones."""
        taken = self._masks_by_count[stones]
        patterns = self._masks_by_count[(stones + 1) // 2]
        patterns = patterns[patterns < (1 << stones)]
        is_taken = (taken[:, None] & self._cell_bits) > 0  # (rows, cells)
        x_to_move = stones % 2 == 0

        scores = np.zeros((len(taken), len(patterns)), np.int8)
        if stones < self._cells:  # Each position gets the score of its best move.
            scores[:] = TAKEN
            places = is_taken.cumsum(1)
            for place in range(stones + 1):
                next_columns = self._index[_insert_stone(patterns, place, x_to_move)]
                move_scores = -self._scores[stones + 1].take(next_columns, 1)
                for cell in range(place, place + self._cells - stones):
                    rows = np.flatnonzero(~is_taken[:, cell] & (places[:, cell] == place))
                    next_rows = self._index[taken[rows] | (1 << cell)]
                    scores[rows] = np.maximum(scores[rows], move_scores[next_rows])

        # If the side that has just moved has a line, the game is already lost. The matrix product
        # adds up the bits of that side's stones. It is in float32, which is faster than integers.
        _, taken_cells = is_taken.nonzero()
        stone_bits = self._cell_bits[taken_cells].reshape(len(taken), stones)
        is_x = (patterns >> np.arange(stones)[:, None]) & 1  # (stones, columns)
        is_opponents = is_x != x_to_move
        opponent_stones = stone_bits.astype(np.float32) @ is_opponents.astype(np.float32)
        is_lost = self._contains_a_line[opponent_stones.astype(np.uint16)]
        scores[is_lost] = -(1 + self._cells - stones)
        return scores

    def move_scores(self, positions: NDArray) -> NDArray:
        """Return the score of each move in unfinished positions: (cells, positions)."""
        is_taken = positions != 0
        taken = self._cell_bits @ is_taken
        stone_counts = is_taken.sum(0)
        places = is_taken.cumsum(0) - is_taken
        patterns = ((switch_view(positions) > 0) << places).sum(0)

        scores = np.full(positions.shape, TAKEN, np.int8)
        for stones in np.unique(stone_counts).tolist():
            cells, games = (~is_taken & (stone_counts == stones)).nonzero()
            x_to_move = stones % 2 == 0
            rows = self._index[taken[games] | self._cell_bits[cells]]
            columns = self._index[_insert_stone(patterns[games], places[cells, games], x_to_move)]
            scores[cells, games] = -self._scores[stones + 1][rows, columns]
        return scores


@lru_cache(maxsize=4)
def tablebase(board: Board) -> Tablebase:
    return Tablebase(board)
