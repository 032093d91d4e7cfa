"""What the rules alone settle: wins in one, forced blocks, and runs of forcing moves.

A search asks these questions thousands of times a second about single positions, where NumPy is
slow. So a set of cells is the bits of one integer, and each side's stones are counted for all
lines at once in another, four bits a line: a move is then one addition.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of

Side: TypeAlias = tuple[int, int, int]
"""Its cells; its count of stones on each line; and the top bit of each line that it can fill."""

_FORCING_MOVES_TRIED = 60  # for one question; longer runs are left to the tree


class ForcedWin(NamedTuple):
    """A win in which every move threatens to finish, so that every reply is forced."""

    line: list[int]  # both sides' moves, to the end of the game
    defences: int  # had the loser a move first, only these cells could change the result


def cells_in(bits: int) -> Iterator[int]:
    while bits:
        cell = bits.bit_length() - 1
        yield cell
        bits ^= 1 << cell


class Tactics:
    def __init__(self, board: Board) -> None:
        lines: list[list[int]] = rules_of(board).lines.T.tolist()
        self._cells, self.everywhere = board.cells, (1 << board.cells) - 1
        self._line_cells = [sum(1 << cell for cell in line) for line in lines]
        self._through = [0] * board.cells
        for index, line in enumerate(lines):
            for cell in line:
                self._through[cell] |= 1 << 4 * index
        ones = sum(1 << 4 * index for index in range(len(lines)))
        self._no_stones: Side = (0, 0, 8 * ones)
        self._elsewhere = [8 * (ones - through) for through in self._through]
        # Added to the counts, these set the top bit of each line that lacks at most 1 or 2 stones.
        self._lacks_one, self._lacks_two = ((8 - board.k + gaps) * ones for gaps in (1, 2))

    def play(self, mover: Side, other: Side, cell: int) -> tuple[Side, Side]:
        """Both sides after a move, the new mover first."""
        return (
            (other[0], other[1], other[2] & self._elsewhere[cell]),
            (mover[0] | 1 << cell, mover[1] + self._through[cell], mover[2]),
        )

    def sides(self, position: NDArray) -> tuple[Side, Side]:
        mover = other = self._no_stones
        for cell in np.flatnonzero(position > 0).tolist():
            other, mover = self.play(mover, other, cell)
        for cell in np.flatnonzero(position < 0).tolist():
            mover, other = self.play(other, mover, cell)
        return mover, other

    def masks(self, sets: list[int]) -> NDArray:
        """Sets of cells as rows of 0 and 1: (sets, cells)."""
        size = self._cells // 8 + 1
        packed = np.frombuffer(b"".join(bits.to_bytes(size, "little") for bits in sets), np.uint8)
        rows = np.unpackbits(packed.reshape(-1, size), 1, self._cells, "little")
        return rows.view(np.int8)

    def _gaps(self, lines: int, stones: int) -> list[int]:
        """For each of these lines, the cells that `stones` leave."""
        gaps = []
        while lines:
            top = lines.bit_length()
            gaps.append(self._line_cells[top // 4 - 1] & ~stones)
            lines ^= 1 << top - 1
        return gaps

    def _all_gaps(self, lines: int, stones: int) -> int:
        cells = 0
        for gaps in self._gaps(lines, stones):
            cells |= gaps
        return cells

    def winning_moves(self, side: Side) -> int:
        lines = (side[1] + self._lacks_one) & side[2]
        return lines and self._all_gaps(lines, side[0])

    def run(self, attacker: Side, defender: Side) -> ForcedWin | None:
        """A forced win for an attacker who is to move, and who cannot win at once."""
        line = self._force(attacker, defender, self.winning_moves(defender), set())
        if line is None:
            return None
        # A stone helps the defender if it is in the way, or joins the forced replies in a threat.
        counts = defender[1] + sum(self._through[cell] for cell in line[1:-2:2])
        counters = self._all_gaps((counts + self._lacks_two) & defender[2], defender[0])
        return ForcedWin(line, counters | sum(1 << cell for cell in line))

    def _force(
        self, attacker: Side, defender: Side, must_block: int, tried: set[int]
    ) -> list[int] | None:
        lines = (attacker[1] + self._lacks_two) & attacker[2]
        if not lines or must_block & (must_block - 1):
            return None
        threats: dict[int, int] = {}  # by the move, the cells that would then finish a line
        for pair in self._gaps(lines, attacker[0]):
            first = pair & -pair
            second = pair ^ first
            threats[first] = threats.get(first, 0) | second
            threats[second] = threats.get(second, 0) | first
        if must_block:
            threats = {must_block: threats[must_block]} if must_block in threats else {}
        for move, finishing in threats.items():
            if finishing & (finishing - 1):
                return [move.bit_length() - 1, *list(cells_in(finishing))[:2]]
        for move, finishing in threats.items():
            if (stones := attacker[0] | move) in tried or len(tried) > _FORCING_MOVES_TRIED:
                continue
            tried.add(stones)
            cell, reply = move.bit_length() - 1, finishing.bit_length() - 1
            after = self.play(*self.play(attacker, defender, cell), reply)
            if rest := self._force(*after, self.winning_moves(after[1]), tried):
                return [cell, reply, *rest]
        return None


@cache
def tactics_of(board: Board) -> Tactics:
    return Tactics(board)
