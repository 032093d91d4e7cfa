"""What the rules alone decide: wins in one move, forced blocks, and VCF.

A *four* is a line that lacks one stone, so the opponent must block it. *VCF* means victory by
continuous fours: a win in which every move of the attacker makes a four. These are gomoku's
terms, and the code uses them for every k.

A search asks these questions thousands of times a second about single positions, where NumPy is
slow. So this file uses bitboards. A set of cells is an integer with one bit for each cell. A
side's stone counts are an integer with four bits for each line, so a move is one addition.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of

Side: TypeAlias = tuple[int, int, int]
"""One side's bitboards. A plain tuple is several times faster to make than a named one."""
STONES = 0  # the set of cells that hold its stones
_COUNTS = 1  # its number of stones on each line
OPEN_LINES = 2  # the top one of the four bits of each line that the opponent has not blocked


class VCF(NamedTuple):
    line: list[int]  # the moves of both sides, to the end of the game
    defences: int  # If the defender could move first, only these cells might stop the win.


def cells_in(bitboard: int) -> Iterator[int]:
    """Yield the cells of a set, from the highest to the lowest."""
    while bitboard:
        cell = bitboard.bit_length() - 1
        yield cell
        bitboard ^= 1 << cell


class Tactics:
    def __init__(self, board: Board) -> None:
        lines: list[list[int]] = rules_of(board).lines.T.tolist()
        self._cell_count = board.cells
        self.all_cells = (1 << board.cells) - 1
        self._cells_of_line = [sum(1 << cell for cell in line) for line in lines]

        self._lines_through = [0] * board.cells  # a count of 1 on each line through a cell
        for index, line in enumerate(lines):
            for cell in line:
                self._lines_through[cell] |= 1 << (4 * index)
        ones = sum(1 << (4 * index) for index in range(len(lines)))  # a count of 1 on every line
        self._empty_side: Side = (0, 0, 8 * ones)
        self._lines_not_through = [8 * (ones - through) for through in self._lines_through]
        # Added to the counts, these set the top bit of each line that lacks at most 1 or 2 stones.
        self._lacks_one = (8 - board.k + 1) * ones
        self._lacks_two = (8 - board.k + 2) * ones

    def play(self, mover: Side, opponent: Side, cell: int) -> tuple[Side, Side]:
        """Return both sides after a move. The side that moves next comes first."""
        stones, counts, open_lines = mover
        mover = (stones | (1 << cell), counts + self._lines_through[cell], open_lines)
        stones, counts, open_lines = opponent
        opponent = (stones, counts, open_lines & self._lines_not_through[cell])
        return opponent, mover

    def sides(self, position: NDArray) -> tuple[Side, Side]:
        """Return the bitboards of the side to move, and of its opponent."""
        mover = self._empty_side
        opponent = self._empty_side
        for cell in np.flatnonzero(position > 0).tolist():
            opponent, mover = self.play(mover, opponent, cell)
        for cell in np.flatnonzero(position < 0).tolist():
            mover, opponent = self.play(opponent, mover, cell)
        return mover, opponent

    def masks(self, bitboards: list[int]) -> NDArray:
        """Convert sets of cells to rows of 0 and 1: (sets, cells)."""
        size = self._cell_count // 8 + 1
        data = b"".join(bitboard.to_bytes(size, "little") for bitboard in bitboards)
        packed = np.frombuffer(data, np.uint8).reshape(-1, size)
        return np.unpackbits(packed, 1, self._cell_count, "little").view(np.int8)

    def _gaps(self, lines: int, stones: int) -> list[int]:
        """For each of these lines, return the set of its cells that are not in `stones`."""
        gaps = []
        while lines:
            length = lines.bit_length()
            gaps.append(self._cells_of_line[length // 4 - 1] & ~stones)
            lines ^= 1 << (length - 1)
        return gaps

    def _all_gaps(self, lines: int, stones: int) -> int:
        cells = 0
        for gap in self._gaps(lines, stones):
            cells |= gap
        return cells

    def winning_moves(self, side: Side) -> int:
        """Return the set of cells on which a side would complete a line."""
        stones, counts, open_lines = side
        fours = (counts + self._lacks_one) & open_lines
        return self._all_gaps(fours, stones) if fours else 0

    def vcf(self, attacker: Side, defender: Side, max_fours: int) -> VCF | None:
        """Look for a VCF, and give up after trying `max_fours` fours.

        The attacker is to move, and has no win in one move.
        """
        line = self._vcf_line(attacker, defender, max_fours, set())
        if line is None:
            return None
        # A stone can defend in two ways. It takes a cell of the line, or it helps the forced
        # replies to make a four of the defender's own.
        stones, counts, open_lines = defender
        for reply in line[1:-2:2]:
            counts += self._lines_through[reply]
        counter_fours = self._all_gaps((counts + self._lacks_two) & open_lines, stones)
        return VCF(line, counter_fours | sum(1 << cell for cell in line))

    def _vcf_line(
        self, attacker: Side, defender: Side, max_fours: int, tried: set[int]
    ) -> list[int] | None:
        """Search depth first. `tried` holds the attacker's stones in each position seen so far."""
        stones, counts, open_lines = attacker
        threes = (counts + self._lacks_two) & open_lines
        if not threes:
            return None
        must_block = self.winning_moves(defender)
        if must_block.bit_count() > 1:
            return None

        fours: dict[int, int] = {}  # for each move that makes a four, the cells that then win
        for gap in self._gaps(threes, stones):
            first = gap & -gap  # This keeps only the lowest bit that is set.
            second = gap ^ first
            fours[first] = fours.get(first, 0) | second
            fours[second] = fours.get(second, 0) | first
        if must_block:
            if must_block not in fours:
                return None
            fours = {must_block: fours[must_block]}

        for move, winning_cells in fours.items():
            if winning_cells.bit_count() > 1:  # An open four or a double four cannot be blocked.
                block, win, *_ = cells_in(winning_cells)
                return [move.bit_length() - 1, block, win]
        for move, winning_cells in fours.items():
            if len(tried) > max_fours:
                break
            if (stones | move) in tried:
                continue
            tried.add(stones | move)
            cell = move.bit_length() - 1
            reply = winning_cells.bit_length() - 1
            next_defender, next_attacker = self.play(attacker, defender, cell)
            next_attacker, next_defender = self.play(next_defender, next_attacker, reply)
            rest = self._vcf_line(next_attacker, next_defender, max_fours, tried)
            if rest:
                return [cell, reply, *rest]
        return None


@cache
def tactics_of(board: Board) -> Tactics:
    return Tactics(board)
