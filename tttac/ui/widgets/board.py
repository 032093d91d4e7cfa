"""The board, at whatever size fits, with a number and a colour in each free cell."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from textual import events
from textual.message import Message

from tttac.game.arrays import Host
from tttac.game.board import COLUMN_LETTERS, Board
from tttac.ui.palette import Palette, blend, ink, legible_on
from tttac.ui.widgets.drawing import Drawing, Sheet


class Mark(NamedTuple):
    """What a free cell shows."""

    texts: tuple[str, ...]  # longest first; the first that fits is drawn
    level: float  # 0 to 1 on the heat ramp; −1 to +1 if signed
    signed: bool = False


@dataclass(frozen=True)
class Picture:
    board: Board
    stones: Host  # +1 for X, −1 for O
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


def fit(board: Board, width: int, height: int) -> Grid:
    """The largest cells that fit and look about square, leaving room for any coordinates."""
    margin_x, margin_y = (0, 0) if board.classic else (3, 1)
    room_x, room_y = width - margin_x, height - margin_y
    gap = int((room_y + 1) // board.rows >= 4 and (room_x + 2) // board.columns >= 9)
    cell_x = max((room_x + 2 * gap) // board.columns - 2 * gap, 1)
    cell_y = max((room_y + gap) // board.rows - gap, 1)
    cell_y = min(cell_y, max(cell_x // 2, 1), 11)
    if cell_y > 3:
        cell_y -= 1 - cell_y % 2  # an odd height has a middle row
    cell_x = min(cell_x, max(2 * cell_y + 3 if gap else 2 * cell_y + 1, 6 if board.classic else 5))
    spare_x = room_x + 2 * gap - board.columns * (cell_x + 2 * gap)
    spare_y = room_y + gap - board.rows * (cell_y + gap)
    return Grid(
        margin_x + max(spare_x // 2, 0), margin_y + max(spare_y // 2, 0), cell_x, cell_y, gap
    )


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

    def on_click(self, event: events.Click) -> None:
        if self.model and (offset := event.get_content_offset(self)) is not None:
            board = self.model.board
            grid = fit(board, *self.size)
            column = (offset.x - grid.left) // (grid.width + 2 * grid.gap)
            row = (offset.y - grid.top) // (grid.height + grid.gap)
            if 0 <= row < board.rows and 0 <= column < board.columns:
                self.post_message(self.Clicked(row * board.columns + column))

    def draw(self, sheet: Sheet, model: Picture, palette: Palette) -> None:
        board, grid = model.board, fit(model.board, sheet.width, sheet.height)
        for cell in range(board.cells):
            row, column = divmod(cell, board.columns)
            x = grid.left + column * (grid.width + 2 * grid.gap)
            y = grid.top + row * (grid.height + grid.gap)
            _draw_cell(sheet, model, cell, grid._replace(left=x, top=y), palette)
            if not board.classic:
                aim = divmod(model.cursor, board.columns) if model.cursor is not None else (-1, -1)
                plain, aimed = ink(palette.muted), ink(palette.accent, bold=True)
                if row == 0:
                    letter = COLUMN_LETTERS[column]
                    sheet.put(
                        x + grid.width // 2, y - 1, letter, aimed if column == aim[1] else plain
                    )
                if column == 0:
                    number = f"{row + 1:2}"
                    sheet.put(
                        x - 3, y + (grid.height - 1) // 2, number, aimed if row == aim[0] else plain
                    )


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
    return legible_on(paper) if mark and mark.texts[-1] != "·" else palette.muted, paper


def _draw_cell(sheet: Sheet, picture: Picture, cell: int, grid: Grid, palette: Palette) -> None:
    x, y, width, height, _ = grid
    colour, paper = _colours(picture, cell, grid, palette)
    plain, bold, middle = ink(colour, paper), ink(colour, paper, True), y + (height - 1) // 2
    side, aimed = ".XO"[picture.stones[cell]], cell == picture.cursor
    for row in range(height):
        sheet.put(x, y + row, " " * width, plain)

    def centre(row: int, text: str) -> None:
        sheet.put(x + (width - len(text) + (width < 4)) // 2, row, text, bold)

    if side == ".":
        texts = picture.marks[cell].texts if cell in picture.marks else ("" if grid.gap else "·",)
        # Narrow cells keep a space, or neighbours would run together.
        centre(middle, next((text for text in texts if max(len(text), 3) < width), texts[-1]))
    elif height >= 5:
        for row, text in enumerate(_glyph(side, height)):
            centre(y + row, text)
    else:
        centre(middle, f"*{side}*" if cell in picture.winning and width > 2 else side)
    if height >= 3 and (side == "." or height >= 5):
        label = "*" if cell in picture.winning else side
        if side == ".":
            label = picture.board.cell_name(cell, picture.numpad) if picture.board.classic else ""
        sheet.put(x, y, label, plain)
    if aimed:
        # Drawn as characters, so that it shows without colour too.
        pointer = ink(palette.background, palette.accent, True)
        sheet.put(x, middle, "[" if width > 3 or cell not in picture.marks else ">", pointer)
        if width > 3 or (width == 3 and cell not in picture.marks):
            sheet.put(x + width - 1, middle, "]", pointer)
