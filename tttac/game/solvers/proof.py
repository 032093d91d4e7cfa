"""Exact results on any board, as far as a search can prove them in the time allowed.

The search uses iterative deepening: it looks for forced wins in 1, 2, 3, … moves. It does not
keep the board. For each side it keeps the *gaps*: for every line that the side can still
complete, the cells that are missing. A set of cells is an integer with one bit for each cell.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of

_MAX_TABLE_SIZE = 500_000
_Gaps = frozenset[int]


class Proof(NamedTuple):
    """The result of a move for the side that makes it, if both sides then play perfectly."""

    outcome: int  # +1 for a win, 0 for a draw, and −1 for a loss
    plies: int  # the number of moves to the end of the game, including this one

    def value(self, gamma: float) -> float:
        return self.outcome * gamma ** (self.plies - 1)


class Solution(NamedTuple):
    moves: dict[int, Proof]  # only the moves whose result was proved
    best: Proof | None  # None if the best result is not known


class _OutOfTimeError(Exception):
    pass


def _never() -> bool:
    return False


class Prover:
    """Proves forced wins and losses on one board, and remembers them between calls."""

    def __init__(self, board: Board) -> None:
        self._lines = [_bit_mask(line) for line in rules_of(board).lines.T]
        self._transposition_table: dict[tuple[_Gaps, _Gaps, int], bool] = {}
        self._must_stop: Callable[[], bool] = _never

    def solve(
        self, position: NDArray, seconds: float = math.inf, cancelled: Callable[[], bool] = _never
    ) -> Solution:
        """Prove the result of as many moves as possible in an unfinished position."""
        deadline = time.monotonic() + seconds
        self._must_stop = lambda: time.monotonic() > deadline or cancelled()
        if len(self._transposition_table) > _MAX_TABLE_SIZE:
            self._transposition_table.clear()

        own = self._gaps(position > 0, position < 0)
        opponent = self._gaps(position < 0, position > 0)
        free_cells = np.flatnonzero(position == 0).tolist()
        proved = {cell: Proof(1, 1) for cell in free_cells if (1 << cell) in own}
        try:
            for plies in range(2, len(free_cells) + 1):
                self._prove_at_depth(plies, own, opponent, free_cells, proved)
            # The search reached the end of the game, so every other move is a draw.
            draw = Proof(0, len(free_cells))
            proved = {cell: proved.get(cell, draw) for cell in free_cells}
        except _OutOfTimeError:
            pass

        best = max(proved.values(), key=lambda proof: proof.value(0.5), default=None)
        # Shorter wins are found first, so no unproved move can be better than a proved win.
        if best is not None and (best.outcome > 0 or len(proved) == len(free_cells)):
            return Solution(proved, best)
        return Solution(proved, None)

    def _prove_at_depth(
        self, plies: int, own: _Gaps, opponent: _Gaps, cells: list[int], proved: dict[int, Proof]
    ) -> None:
        """Add to `proved` each move after which one side can force a win in `plies` moves."""
        own = _completable(own, (plies + 1) // 2)
        opponent = _completable(opponent, plies // 2)
        mover_moves_last = plies % 2 == 1
        for cell in cells:
            if cell in proved:
                continue
            own_after, opponent_after = _play(own, opponent, 1 << cell)
            if mover_moves_last:
                if self._must_lose(opponent_after, own_after, plies // 2):
                    proved[cell] = Proof(1, plies)
            elif self._can_win(opponent_after, own_after, plies // 2):
                proved[cell] = Proof(-1, plies)

    def _gaps(self, own_stones: NDArray, opponent_stones: NDArray) -> _Gaps:
        """Return the missing cells of each line that the opponent has not blocked."""
        own = _bit_mask(np.flatnonzero(own_stones))
        opponent = _bit_mask(np.flatnonzero(opponent_stones))
        return frozenset(line & ~own for line in self._lines if not line & opponent)

    def _can_win(self, own: _Gaps, opponent: _Gaps, moves: int) -> bool:
        """Whether the side to move can force a win within `moves` moves of its own."""
        if self._must_stop():
            raise _OutOfTimeError
        own = _completable(own, moves)
        if _wins_in_one_move(own):
            return True
        # By the Erdős–Selfridge theorem, below this sum the opponent can block every line.
        if sum(0.5 ** gap.bit_count() for gap in own) < 0.5:
            return False

        opponent = _completable(opponent, moves - 1)
        key = (own, opponent, moves)
        if key not in self._transposition_table:
            wins = False
            for cell in _candidate_moves(own, opponent):
                own_after, opponent_after = _play(own, opponent, cell)
                if self._must_lose(opponent_after, own_after, moves - 1):
                    wins = True
                    break
            self._transposition_table[key] = wins
        return self._transposition_table[key]

    def _must_lose(self, own: _Gaps, opponent: _Gaps, moves: int) -> bool:
        """Whether the opponent wins within `moves` of its moves, whatever the side to move does."""
        if not opponent or _wins_in_one_move(own):
            return False
        for cell in _candidate_moves(own, opponent):
            own_after, opponent_after = _play(own, opponent, cell)
            if not self._can_win(opponent_after, own_after, moves):
                return False
        return True


def _bit_mask(cells: NDArray) -> int:
    return sum(1 << int(cell) for cell in cells)


def _wins_in_one_move(gaps: _Gaps) -> bool:
    return any(gap.bit_count() == 1 for gap in gaps)


def _completable(gaps: _Gaps, moves: int) -> _Gaps:
    """Return only the gaps that this number of moves could fill."""
    return frozenset(gap for gap in gaps if gap.bit_count() <= moves)


def _play(own: _Gaps, opponent: _Gaps, cell: int) -> tuple[_Gaps, _Gaps]:
    """Return both sides' gaps after a move. It shortens own gaps, and blocks the opponent's."""
    own_after = frozenset(gap & ~cell for gap in own)
    opponent_after = frozenset(gap for gap in opponent if not gap & cell)
    return own_after, opponent_after


def _candidate_moves(own: _Gaps, opponent: _Gaps) -> list[int]:
    """Return the only move if it is forced, or else every cell of a gap, most promising first."""
    priority: dict[int, int] = {}
    for gap in (*opponent, *own):
        missing = gap.bit_count()
        if missing == 1:
            return [gap]
        weight = 4 ** (6 - missing)  # No line is longer than 6.
        remaining = gap
        while remaining:
            cell = remaining & -remaining  # This keeps only the lowest bit that is set.
            priority[cell] = priority.get(cell, 0) + weight
            remaining -= cell
    return sorted(priority, key=lambda cell: priority[cell], reverse=True)
