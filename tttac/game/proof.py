"""Perfect play on any board, as far as it can be proved in the time allowed."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.rules import rules_of

_MOST_REMEMBERED = 500_000


class Proof(NamedTuple):
    """What a move leads to, for its player, when both sides then play perfectly."""

    outcome: int  # +1, 0 or −1
    plies: int  # to the end of the game, this move included

    def value(self, gamma: float) -> float:
        return self.outcome * gamma ** (self.plies - 1)


class Solution(NamedTuple):
    moves: dict[int, Proof]  # only the proved ones
    best: Proof | None


class _OutOfTimeError(Exception):
    pass


def _bits(cells: Host) -> int:
    return sum(1 << int(cell) for cell in cells)


class Prover:
    """Proves forced wins of growing length. Sets of cells are bit masks."""

    def __init__(self, board: Board) -> None:
        self._lines = [_bits(line) for line in rules_of(board).lines.T]
        self._known: dict[tuple[frozenset[int], frozenset[int], int], bool] = {}
        self._expired: Callable[[], bool] = bool

    def _gaps(self, own: Host, other: Host) -> frozenset[int]:
        """For each line that a side can still fill, the cells it lacks."""
        mine, theirs = _bits(own.nonzero()[0]), _bits(other.nonzero()[0])
        return frozenset(line & ~mine for line in self._lines if not line & theirs)

    def _wins(self, gaps: frozenset[int], rival: frozenset[int], moves: int) -> bool:
        """Whether the side to move can force a win within `moves` moves of its own."""
        if self._expired():
            raise _OutOfTimeError
        gaps = _within(gaps, moves)
        if any(gap.bit_count() == 1 for gap in gaps):
            return True
        # Erdős and Selfridge: below this sum the other side can block every line.
        if sum(0.5 ** gap.bit_count() for gap in gaps) < 0.5:
            return False
        rival = _within(rival, moves - 1)
        if (key := (gaps, rival, moves)) not in self._known:
            self._known[key] = any(
                self._loses(*_move(gaps, rival, cell), moves - 1) for cell in _worth(gaps, rival)
            )
        return self._known[key]

    def _loses(self, gaps: frozenset[int], rival: frozenset[int], moves: int) -> bool:
        """Whether the side to move loses within `moves` moves of the other, whatever it does."""
        if not rival or any(gap.bit_count() == 1 for gap in gaps):
            return False
        return all(self._wins(*_move(gaps, rival, cell), moves) for cell in _worth(gaps, rival))

    def solve(
        self, position: Host, seconds: float = math.inf, cancelled: Callable[[], bool] = bool
    ) -> Solution:
        """Prove what can be proved about each move of an unfinished position."""
        deadline = time.monotonic() + seconds
        self._expired = lambda: time.monotonic() > deadline or cancelled()
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        gaps, rival = self._gaps(position > 0, position < 0), self._gaps(position < 0, position > 0)
        free = np.flatnonzero(position == 0).tolist()
        proved = {cell: Proof(1, 1) for cell in free if 1 << cell in gaps}
        try:
            for plies in range(2, len(free) + 1):
                settles, outcome = (self._loses, 1) if plies % 2 else (self._wins, -1)
                near = _within(gaps, (plies + 1) // 2), _within(rival, plies // 2)
                for cell in free:
                    if cell not in proved and settles(*_move(*near, 1 << cell), plies // 2):
                        proved[cell] = Proof(outcome, plies)
            proved = {cell: proved.get(cell, Proof(0, len(free))) for cell in free}
        except _OutOfTimeError:
            pass
        best = max(proved.values(), key=lambda proof: proof.value(0.5), default=None)
        # Shorter wins are found first, so a proved win is the best whatever is still open.
        settled = best is not None and (best.outcome > 0 or len(proved) == len(free))
        return Solution(proved, best if settled else None)


def _within(gaps: frozenset[int], moves: int) -> frozenset[int]:
    """Only the lines that so many moves could fill."""
    return frozenset(gap for gap in gaps if gap.bit_count() <= moves)


def _move(
    gaps: frozenset[int], rival: frozenset[int], cell: int
) -> tuple[frozenset[int], frozenset[int]]:
    """Both sides' gaps after a move, the new mover's first."""
    return frozenset(g for g in rival if not g & cell), frozenset(g & ~cell for g in gaps)


def _worth(gaps: frozenset[int], rival: frozenset[int]) -> list[int]:
    """The cells worth trying, most promising first: a forced block, or any on an open line."""
    urgency: dict[int, int] = {}
    for gap in (*rival, *gaps):
        missing = gap.bit_count()
        if missing == 1:
            return [gap]
        while gap:
            cell = gap & -gap
            urgency[cell] = urgency.get(cell, 0) + (4096 >> 2 * missing)
            gap ^= cell
    return sorted(urgency, key=urgency.__getitem__, reverse=True)
