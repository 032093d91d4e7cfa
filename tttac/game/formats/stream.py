"""Splitting a stream of lines into positions. A position may take one line or several."""

from typing import NamedTuple

from tttac.game.board import SIDES, Board
from tttac.game.formats.grids import has_pipes, is_heading, is_ruler, without_label
from tttac.game.formats.notation import is_row, row_width, shape_of

# The tallest grid has a heading, and a ruler above and below every row.
_MAX_GRID_LINES = 2 * SIDES[-1] + 2


class PositionText(NamedTuple):
    """The text of one position."""

    line: int  # the number of its first line, counted from 1
    text: str


class PositionSplitter:
    """Returns a one-line position at once, and buffers rows until they fill `board`.

    With `any_size`, it also buffers rows of another width, until a line that is not a row.
    """

    def __init__(self, board: Board, any_size: bool) -> None:
        self._board = board
        self._any_size = any_size
        self._buffer: list[PositionText] = []
        self._line_number = 0
        self._last_grid_had_pipes = False

    def add(self, line: str) -> list[PositionText]:
        """Return the positions that this line completes."""
        self._line_number += 1
        entry = PositionText(self._line_number, line)
        if not self._buffer and "/" in line:  # This is the usual case, such as XO./.X./...
            return [entry]
        if not line.strip():
            if not self._is_row_of_blank_cells(line):
                return self.finish()
        elif not self._is_part_of_grid(line):
            return [*self.finish(), entry]

        self._buffer.append(entry)
        is_complete = shape_of(self._buffered_text()) == (self._board.rows, self._board.columns)
        if is_complete or len(self._buffer) > _MAX_GRID_LINES:
            return self.finish()
        return []

    def finish(self) -> list[PositionText]:
        """Empty the buffer, and return its lines as one position."""
        # Rulers alone are no position. They are the bottom edge of the previous grid.
        only_rulers = all(is_ruler(entry.text, self._last_grid_had_pipes) for entry in self._buffer)
        positions = (
            [] if only_rulers else [PositionText(self._buffer[0].line, self._buffered_text())]
        )
        self._last_grid_had_pipes = self._buffer_has_pipes()
        self._buffer = []
        return positions

    def _is_row_of_blank_cells(self, line: str) -> bool:
        """Whether a blank line continues a grid whose free cells are spaces or empty fields."""
        field_count = line.count("\t") + 1
        return bool(self._buffer) and self._board.columns in (len(line), field_count)

    def _is_part_of_grid(self, line: str) -> bool:
        grid_has_pipes = self._last_grid_had_pipes or self._buffer_has_pipes()
        if is_ruler(line, grid_has_pipes) or is_heading(line):
            return True
        if len(line) == self._board.columns and set(line.upper()) <= set("XO "):
            return True
        width = row_width(line) or row_width(without_label(line))
        if has_pipes(line):
            return width != self._board.cells
        if self._any_size:
            return is_row(width, self._board)
        return width == self._board.columns

    def _buffer_has_pipes(self) -> bool:
        return any(has_pipes(entry.text) for entry in self._buffer)

    def _buffered_text(self) -> str:
        return "\n".join(entry.text for entry in self._buffer)
