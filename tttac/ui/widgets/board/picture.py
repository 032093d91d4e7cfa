"""What the board widget is asked to show."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tttac.game.arrays import NDArray
from tttac.game.board import Board


class Mark(NamedTuple):
    """The colour and the text of a free cell."""

    texts: tuple[str, ...]  # the longest first; the first that fits is drawn
    level: float  # from 0 to 1, or from −1 to +1 if `signed`
    signed: bool = False
    notes: tuple[str, ...] = ()  # like `texts`, for a second row in tall cells
    labelled: bool = True  # If this is False, the cell shows only its colour.


@dataclass(frozen=True)
class Picture:
    board: Board
    stones: NDArray  # +1 for X, −1 for O
    marks: Mapping[int, Mark] = field(default_factory=dict)
    cursor: int | None = None
    last: int | None = None
    winning: Collection[int] = ()
    numpad: bool = False
    line: Sequence[int] = ()  # the moves that would follow, which are numbered from 1
    starred: int | None = None  # a better move
    crossed: Collection[int] = ()  # moves that are not good enough

    def numbered_moves(self) -> dict[int, tuple[int, str]]:
        """For each cell of the line, return its number and the side that plays there."""
        sides = "XO" if self.stones.sum() == 0 else "OX"
        return {cell: (index + 1, sides[index % 2]) for index, cell in enumerate(self.line)}


def first_that_fits(texts: tuple[str, ...], width: int) -> str:
    """Return "" if none fits. A number is never cut short, since W12 would read as W1."""
    return next((text for text in texts if len(text) <= width), "")
