"""Positions that arrive line by line, where a board may take one line or several."""

from typing import NamedTuple

from tttac.game.board import SIDES, Board
from tttac.game.notation import is_row, row_width, shape_of
from tttac.game.written import has_pipes, is_heading, is_ruler, without_label


class Entry(NamedTuple):
    line: int  # where it began, from 1
    text: str


class Gatherer:
    """A whole position passes at once. Rows are held until they fill `board`.

    With `any_size`, rows of another width are held too, until a line that is not one of them.
    """

    def __init__(self, board: Board, any_size: bool) -> None:
        self._board, self._any_size = board, any_size
        self._held: list[Entry] = []
        self._number = 0
        self._after_ruled_grid = False

    def add(self, line: str) -> list[Entry]:
        """The positions that this line completes."""
        self._number += 1
        entry = Entry(self._number, line)
        if not self._held and "/" in line:  # the usual case
            return [entry]
        if not line.strip():
            if not (self._held and self._board.columns in (len(line), line.count("\t") + 1)):
                return self.finish()
        elif not self._belongs(line):
            return [*self.finish(), entry]
        self._held.append(entry)
        full = shape_of(self._text()) == (self._board.rows, self._board.columns)
        return self.finish() if full or len(self._held) > 2 * SIDES[-1] + 2 else []

    def _belongs(self, line: str) -> bool:
        among_pipes = self._after_ruled_grid or any(has_pipes(each.text) for each in self._held)
        if is_ruler(line, among_pipes) or is_heading(line):
            return True
        if len(line) == self._board.columns and set(line.upper()) <= set("XO "):
            return True
        width = row_width(line) or row_width(without_label(line))
        if has_pipes(line):
            return width != self._board.cells
        return is_row(width, self._board) if self._any_size else width == self._board.columns

    def _text(self) -> str:
        return "\n".join(each.text for each in self._held)

    def finish(self) -> list[Entry]:
        """Whatever is held, as one position; but not the last ruler of the grid before."""
        held, text = self._held, self._text()
        leftover = all(is_ruler(each.text, self._after_ruled_grid) for each in held)
        self._held, self._after_ruled_grid = [], any(has_pipes(each.text) for each in held)
        return [] if leftover else [Entry(held[0].line, text)]
