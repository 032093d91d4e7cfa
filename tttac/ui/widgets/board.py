"""The board, at whatever size fits, with a number and a colour in each free cell."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from rich.style import Style
from textual import events
from textual.message import Message

from tttac.game.arrays import NDArray
from tttac.game.board import COLUMN_LETTERS, Board
from tttac.ui.keys import plays_by_digits
from tttac.ui.palette import Palette, blend, ink, legible_on
from tttac.ui.widgets.drawing import Drawing, Sheet

_NARROWEST = 2  # a cell; a board that is too large for that scrolls


class Mark(NamedTuple):
    """What a free cell shows."""

    texts: tuple[str, ...]  # longest first; the first that fits is drawn
    level: float  # 0 to 1 on the heat ramp; −1 to +1 if signed
    signed: bool = False
    notes: tuple[str, ...] = ()  # likewise, for a second line in tall cells


@dataclass(frozen=True)
class Picture:
    board: Board
    stones: NDArray  # +1 for X, −1 for O
    marks: Mapping[int, Mark] = field(default_factory=dict)
    cursor: int | None = None
    last: int | None = None
    winning: Collection[int] = ()
    numpad: bool = False


class Grid(NamedTuple):
    left: int
    top: int
    width: int  # of one cell
    height: int
    gap: int  # rows between cells; twice as many columns
    rows: int  # how many are in view
    columns: int


def fit(board: Board, width: int, height: int) -> Grid:
    """The largest cells that fit and look about square, leaving room for any coordinates."""
    margin_x, margin_y, widest = (0, 0, 6) if plays_by_digits(board) else (3, 1, 5)
    room_x, room_y = width - margin_x, height - margin_y
    gap = int((room_y + 1) // board.rows >= 4 and (room_x + 2) // board.columns >= 9)
    cell_x = max((room_x + 2 * gap) // board.columns - 2 * gap, _NARROWEST)
    cell_y = max((room_y + gap) // board.rows - gap, 1)
    cell_y = min(cell_y, max(cell_x // 2, 1), 11)
    if cell_y > 3:
        cell_y -= 1 - cell_y % 2  # an odd height has a middle row
    cell_x = min(cell_x, max(2 * cell_y + 3 if gap else 2 * cell_y + 1, widest))
    spare_x = room_x + 2 * gap - board.columns * (cell_x + 2 * gap)
    spare_y = room_y + gap - board.rows * (cell_y + gap)
    rows = board.rows if spare_y >= 0 else max(room_y, 1)
    columns = board.columns if spare_x >= 0 else max(room_x // cell_x, 1)
    left, top = margin_x + max(spare_x // 2, 0), margin_y + max(spare_y // 2, 0)
    return Grid(left, top, cell_x, cell_y, gap, rows, columns)


def _in_view(first: int, shown: int, total: int, wanted: int | None) -> int:
    """The first row or column, moved no further than to show the wanted one and its neighbour."""
    if wanted is not None:
        margin = min(1, (shown - 1) // 2)
        first = min(max(first, wanted + margin + 1 - shown), wanted - margin)
    return max(min(first, total - shown), 0)


@cache
def _glyph(side: str, rows: int) -> list[str]:
    """An X or an O in half blocks, which make square pixels."""
    size = 2 * rows - (2 if rows < 7 else 4)
    centre, stroke = (size - 1) / 2, max(size / 9, 0.8)

    def inked(x: int, y: int) -> bool:
        across, down = abs(x - centre), abs(y - rows + 0.5)
        if max(across, down) > centre:
            return False
        if side == "X":
            return abs(across - down) <= stroke * 1.3
        return size / 2 - 2 * stroke <= math.hypot(across, down) <= size / 2 + 0.1

    return [
        "".join(" ▀▄█"[inked(x, 2 * row) + 2 * inked(x, 2 * row + 1)] for x in range(size))
        for row in range(rows)
    ]


class BoardView(Drawing[Picture]):
    @dataclass
    class Clicked(Message):
        cell: int

    class Refitted(Message):
        """Its size has changed, and with it `narrow` and `shortage`."""

    _corner = (0, 0)  # the first row and column in view
    _wanted: int | None = None  # a cell to bring into view

    @property
    def _grid(self) -> Grid | None:
        return fit(self.model.board, *self.size) if self.model and self.size.area else None

    @property
    def narrow(self) -> bool:
        return (grid := self._grid) is not None and grid.width < 5

    @property
    def shortage(self) -> tuple[int, int]:
        """The columns and rows of the terminal that it lacks to show the whole board."""
        if not (self.model and (grid := self._grid)):
            return 0, 0
        board = self.model.board
        return _NARROWEST * (board.columns - grid.columns), board.rows - grid.rows

    def show(self, model: Picture | None) -> None:
        """The view follows whichever has moved: the last stone, or the cursor."""
        if model and model.last is not None and model.last != (self.model and self.model.last):
            self._wanted = model.last
        elif model and model.cursor != (self.model and self.model.cursor):
            self._wanted = model.cursor
        super().show(model)

    def on_resize(self) -> None:
        self.post_message(self.Refitted())

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._scroll(1, event.shift)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._scroll(-1, event.shift)

    def _scroll(self, step: int, sideways: bool) -> None:
        row, column = self._corner
        self._corner = (row, column + step) if sideways else (row + step, column)
        self._drawn = None
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.model and (grid := self._grid) and offset is not None:
            column = (offset.x - grid.left) // (grid.width + 2 * grid.gap)
            row = (offset.y - grid.top) // (grid.height + grid.gap)
            if 0 <= row < grid.rows and 0 <= column < grid.columns:
                row, column = row + self._corner[0], column + self._corner[1]
                self.post_message(self.Clicked(row * self.model.board.columns + column))

    def draw(self, sheet: Sheet, model: Picture, palette: Palette) -> None:
        board, grid = model.board, fit(model.board, sheet.width, sheet.height)
        wanted = (None, None) if self._wanted is None else divmod(self._wanted, board.columns)
        top = _in_view(self._corner[0], grid.rows, board.rows, wanted[0])
        left = _in_view(self._corner[1], grid.columns, board.columns, wanted[1])
        self._corner, self._wanted = (top, left), None
        ys = {top + i: grid.top + i * (grid.height + grid.gap) for i in range(grid.rows)}
        xs = {left + i: grid.left + i * (grid.width + 2 * grid.gap) for i in range(grid.columns)}
        for row, y in ys.items():
            for column, x in xs.items():
                cell = row * board.columns + column
                _draw_cell(sheet, model, cell, grid._replace(left=x, top=y), palette)
        if not plays_by_digits(board):
            _draw_coordinates(sheet, model, grid, xs, ys, palette)


def _draw_coordinates(
    sheet: Sheet,
    picture: Picture,
    grid: Grid,
    xs: dict[int, int],
    ys: dict[int, int],
    palette: Palette,
) -> None:
    """With an arrow at each edge that has more of the board beyond it."""
    board, plain, bright = picture.board, ink(palette.muted), ink(palette.accent, bold=True)
    aim = (-1, -1) if picture.cursor is None else divmod(picture.cursor, board.columns)
    for column, x in xs.items():
        style = bright if column == aim[1] else plain
        sheet.put(x + grid.width // 2, grid.top - 1, COLUMN_LETTERS[column], style)
    for row, y in ys.items():
        style = bright if row == aim[0] else plain
        sheet.put(grid.left - 3, y + (grid.height - 1) // 2, f"{row + 1:2}", style)
    for arrow, x, y, more in (
        ("↑", grid.left - 1, grid.top, min(ys) > 0),
        ("↓", grid.left - 1, ys[max(ys)], max(ys) < board.rows - 1),
        ("←", grid.left - 1, grid.top - 1, min(xs) > 0),
        ("→", xs[max(xs)], grid.top - 1, max(xs) < board.columns - 1),
    ):
        if more:
            sheet.put(x, y, arrow, bright)


def _colours(picture: Picture, cell: int, grid: Grid, palette: Palette) -> tuple[str, str]:
    """A cell's ink and its background."""
    if stone := picture.stones[cell]:
        colour = palette.x if stone > 0 else palette.o
        if cell in picture.winning:
            return palette.background, colour
        tint = 0.3 if cell == picture.last else 0.0 if grid.gap else 0.12
        return colour, blend(palette.cell, colour, tint)
    paper, mark = palette.cell, picture.marks.get(cell)
    if mark:
        paper = palette.signed(mark.level) if mark.signed else palette.ramp(mark.level)
    if not grid.gap and sum(divmod(cell, picture.board.columns)) % 2:
        paper = blend(paper, palette.text, 0.06)  # a faint chequer stands in for the gaps
        if mark and grid.width == _NARROWEST and len(mark.texts[-1]) > 1:
            paper = blend(paper, palette.cell, 0.25)  # and parts numbers that touch
    return legible_on(paper) if mark and mark.texts[-1] != "·" else palette.muted, paper


def _fitting(texts: tuple[str, ...], width: int) -> str:
    for text in texts:
        if max(len(text), 3) < width:  # narrow cells keep a space, or neighbours would run together
            return text
    shortest = texts[-1]
    if len(shortest) > width:  # the next cell would cover a digit, and W12 would read as W1
        return shortest[0] + "+"
    return shortest


def _draw_cell(sheet: Sheet, picture: Picture, cell: int, grid: Grid, palette: Palette) -> None:
    x, y, width, height, *_ = grid
    colour, paper = _colours(picture, cell, grid, palette)
    plain, bold, middle = ink(colour, paper), ink(colour, paper, True), y + (height - 1) // 2
    side, aimed = ".XO"[picture.stones[cell]], cell == picture.cursor
    for row in range(height):
        sheet.put(x, y + row, " " * width, plain)

    def centre(row: int, text: str) -> None:
        sheet.put(x + (width - len(text) + (width < 4)) // 2, row, text, bold)

    middle_text = ""
    if side == ".":
        texts = picture.marks[cell].texts if cell in picture.marks else ("" if grid.gap else "·",)
        middle_text = _fitting(texts, width)
        notes = picture.marks[cell].notes if cell in picture.marks and height >= 2 else ()
        if note := next((note for note in notes if len(note) <= width), ""):
            sheet.put(x + (width - len(note)) // 2, middle + 1, note, plain)
    elif height >= 5:
        for row, text in enumerate(_glyph(side, height)):
            centre(y + row, text)
    else:
        middle_text = f"*{side}*" if cell in picture.winning and width > 2 else side
    if height >= 3 and (side == "." or height >= 5):
        label = "*" if cell in picture.winning else side
        if side == ".":
            name = picture.board.cell_name(cell, picture.numpad)
            label = name if plays_by_digits(picture.board) else ""
        sheet.put(x, y, label, plain)
    # The cursor is drawn as characters, so that it shows without colour too. It takes only the
    # columns that the text leaves free: with one digit covered, 19% would read as 9%.
    pointer = ink(palette.background, palette.accent, True)
    free_columns = width - len(middle_text)
    if not aimed:
        centre(middle, middle_text)
    elif free_columns >= 2:
        centre(middle, middle_text)
        sheet.put(x, middle, "[", pointer)
        sheet.put(x + width - 1, middle, "]", pointer)
    elif free_columns == 1:
        sheet.put(x, middle, ">", pointer)
        sheet.put(x + 1, middle, middle_text, bold)
    else:
        sheet.put(x, middle, middle_text, pointer + Style(underline=True))
