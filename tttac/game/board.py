"""The shape of a board, and the names of its cells."""

import re
from dataclasses import dataclass

from tttac.support.errors import UserError, quoted

_BOARD_TEXT = re.compile(r"([0-9]{1,4})[x×]([0-9]{1,4})(?::([0-9]{1,4}))?")
COLUMN_LETTERS = "abcdefghijklmnopqrst"
SIDES = range(3, len(COLUMN_LETTERS) + 1)
_MAX_K = 6


@dataclass(frozen=True)
class Board:
    """A grid of `rows` × `columns` cells, on which `k` stones in a row win."""

    rows: int = 3
    columns: int = 3
    k: int = 3

    def __post_init__(self) -> None:
        size = f"{self.rows}x{self.columns}"
        if self.rows not in SIDES or self.columns not in SIDES:
            raise UserError(f"board {size}: sides run from {SIDES[0]} to {SIDES[-1]}")
        max_k = min(max(self.rows, self.columns), _MAX_K)
        if not 3 <= self.k <= max_k:
            raise UserError(f"board {size}:{self.k}: k runs from 3 to {max_k} on this board")

    @classmethod
    def parse(cls, text: "str | Board") -> "Board":
        """Read a board such as `3x3` or `6x7:4`."""
        without_spaces = "".join(str(text).split())
        match = _BOARD_TEXT.fullmatch(without_spaces.lower())
        if not match:
            raise UserError(f"board {quoted(text)}: write rows x columns : k, as in 3x3 or 6x7:4")
        rows = int(match[1])
        columns = int(match[2])
        k = int(match[3]) if match[3] else min(rows, columns, 5)
        return cls(rows, columns, k)

    def __str__(self) -> str:
        size = f"{self.rows}x{self.columns}"
        k_is_obvious = self.rows == self.columns == self.k and self.k <= 4
        return size if k_is_obvious else f"{size}:{self.k}"

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def classic(self) -> bool:
        """Whether this is ordinary 3×3 tic-tac-toe."""
        return self.cells == 9

    @property
    def listable(self) -> bool:
        """Whether the board is small enough to list and solve every position quickly."""
        return self.cells <= 12

    @property
    def solvable(self) -> bool:
        """Whether the board is small enough to follow every game against one agent to its end."""
        return self.cells <= 16

    def contains(self, row: int, column: int) -> bool:
        """Whether a row and a column, both counted from 0, are on the board."""
        return 0 <= row < self.rows and 0 <= column < self.columns

    def cell_at(self, row: int, column: int) -> int:
        """Return a cell's index. Cells are numbered from 0 in reading order."""
        return row * self.columns + column

    def cell_name(self, cell: int, numpad: bool = False) -> str:
        """Return the key that plays a cell on 3×3, or a name such as `b3` on larger boards."""
        row, column = divmod(cell, self.columns)
        if self.classic:
            if numpad:  # A numeric keypad has 1, 2 and 3 in its bottom row.
                row = 2 - row
            return str(self.cell_at(row, column) + 1)
        return f"{COLUMN_LETTERS[column]}{row + 1}"


CLASSIC = Board()
