"""The widget itself: it chooses how to draw the board, scrolls it, and reports clicks."""

from dataclasses import dataclass

from textual import events
from textual.message import Message

from tttac.ui.palette import Palette
from tttac.ui.widgets.board.geometry import fit
from tttac.ui.widgets.board.picture import Picture
from tttac.ui.widgets.board.stones import StonePainter
from tttac.ui.widgets.board.tiles import draw_tiles
from tttac.ui.widgets.drawing import Drawing, Sheet


class BoardView(Drawing[Picture]):
    """Draws a board as large as it fits. A board that does not fit scrolls."""

    @dataclass
    class Clicked(Message):
        cell: int

    _first_row = 0  # in view
    _first_column = 0
    _scroll_target: int | None = None  # a cell to bring into view

    def show(self, model: Picture | None) -> None:
        """The view follows whichever has changed: the last move, or else the cursor."""
        if model:
            previous_last = self.model.last if self.model else None
            previous_cursor = self.model.cursor if self.model else None
            if model.last is not None and model.last != previous_last:
                self._scroll_target = model.last
            elif model.cursor != previous_cursor:
                self._scroll_target = model.cursor
        super().show(model)

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._scroll(1, sideways=event.shift)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._scroll(-1, sideways=event.shift)

    def _scroll(self, step: int, sideways: bool) -> None:
        if sideways:
            self._first_column += step
        else:
            self._first_row += step
        self.draw_again()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.model is None or offset is None:
            return
        grid = fit(self.model.board, *self.size)
        column = (offset.x - grid.left) // (grid.width + 2 * grid.gap)
        row = (offset.y - grid.top) // (grid.height + grid.gap)
        if 0 <= row < grid.rows and 0 <= column < grid.columns:
            cell = self.model.board.cell_at(self._first_row + row, self._first_column + column)
            self.post_message(self.Clicked(cell))

    def draw(self, sheet: Sheet, model: Picture, palette: Palette) -> None:
        board = model.board
        grid = fit(board, sheet.width, sheet.height)
        if self._scroll_target is not None:
            row, column = divmod(self._scroll_target, board.columns)
            self._first_row = _scrolled_to(row, self._first_row, grid.rows)
            self._first_column = _scrolled_to(column, self._first_column, grid.columns)
            self._scroll_target = None
        self._first_row = max(min(self._first_row, board.rows - grid.rows), 0)
        self._first_column = max(min(self._first_column, board.columns - grid.columns), 0)

        if board.classic:
            draw_tiles(sheet, model, grid, palette)
        else:
            StonePainter(sheet, model, grid, self._first_row, self._first_column).draw(palette)


def _scrolled_to(target: int, first: int, in_view: int) -> int:
    """Return the first row or column, moved just enough to show the target and its neighbours."""
    margin = 1 if in_view >= 3 else 0
    first = max(first, target + margin + 1 - in_view)
    return min(first, target - margin)
