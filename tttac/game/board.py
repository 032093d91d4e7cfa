"""The shape of a board, and the names of its cells."""

import re
from dataclasses import dataclass

from tttac.errors import UserError, quoted

_SPELLING = re.compile(r"([0-9]{1,4})[x×]([0-9]{1,4})(?::([0-9]{1,4}))?")
COLUMN_LETTERS = "abcdefghijklmnopqrst"
SIDES = range(3, len(COLUMN_LETTERS) + 1)


@dataclass(frozen=True)
class Board:
    """`rows` × `columns` cells, won by `k` in a row."""

    rows: int = 3
    columns: int = 3
    k: int = 3

    def __post_init__(self) -> None:
        size = f"{self.rows}x{self.columns}"
        if self.rows not in SIDES or self.columns not in SIDES:
            raise UserError(f"board {size}: sides run from {SIDES[0]} to {SIDES[-1]}")
        most = min(max(self.rows, self.columns), 6)
        if not 3 <= self.k <= most:
            raise UserError(f"board {size}:{self.k}: k runs from 3 to {most} on this board")

    @classmethod
    def parse(cls, text: "str | Board") -> "Board":
        """Read `3x3` or `6x7:4`."""
        match = _SPELLING.fullmatch("".join(str(text).lower().split()))
        if not match:
            raise UserError(f"board {quoted(text)}: write rows x columns : k, as in 3x3 or 6x7:4")
        rows, columns = int(match[1]), int(match[2])
        return cls(rows, columns, int(match[3]) if match[3] else min(rows, columns, 5))

    def __str__(self) -> str:
        size = f"{self.rows}x{self.columns}"
        return size if self.rows == self.columns == self.k <= 4 else f"{size}:{self.k}"

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def classic(self) -> bool:
        return self.cells == 9

    @property
    def listable(self) -> bool:
        """Whether every position can be listed, and so judged, in a moment."""
        return self.cells <= 12

    @property
    def solvable(self) -> bool:
        """Whether every line of play against one agent can be followed to its end."""
        return self.cells <= 16

    def cell_name(self, cell: int, numpad: bool = False) -> str:
        """The key that plays a cell on 3×3, and `b3` on larger boards."""
        row, column = divmod(cell, self.columns)
        if self.classic:
            return str(3 * (2 - row if numpad else row) + column + 1)
        return f"{COLUMN_LETTERS[column]}{row + 1}"


CLASSIC = Board()
