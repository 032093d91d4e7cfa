"""Boards larger than 3×3: black and white stones on the crossings of a grid. X is black."""

from functools import cache

from rich.style import Style

from tttac.game.board import COLUMN_LETTERS
from tttac.support import colours
from tttac.support.colours import blend, legible_on
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.board.geometry import Grid
from tttac.ui.widgets.board.picture import Mark, Picture, first_that_fits
from tttac.ui.widgets.board.shapes import disc, draw_shape
from tttac.ui.widgets.drawing import Sheet

_CROSSINGS = ("┌┬┐", "├┼┤", "└┴┘")
_FAINTEST_HEAT = 0.1  # A fainter colour is not drawn, so that it does not break up the grid.
_UNDERLINE = Style(underline=True)


class StonePainter:
    """Draws the part of a board that is in view, from `first_row` and `first_column`.

    A cell of odd height has a character at its centre. Its stone is one column narrower than the
    cell, and the last column lies between two cells. A cell of even height has no such character.
    """

    def __init__(
        self, sheet: Sheet, picture: Picture, grid: Grid, first_row: int, first_column: int
    ) -> None:
        self._sheet = sheet
        self._picture = picture
        self._grid = grid
        self._rows = range(first_row, first_row + grid.rows)
        self._columns = range(first_column, first_column + grid.columns)
        self._is_odd = grid.height % 2 == 1
        self._width = grid.width - 1 if self._is_odd else grid.width  # of a stone
        self._middle = (grid.height - 1) // 2  # the row of a cell that holds its text
        self._corners = {
            picture.board.cell_at(row, column): (grid.x(j), grid.y(i))
            for i, row in enumerate(self._rows)
            for j, column in enumerate(self._columns)
        }
        self._stones = {cell for cell in self._corners if picture.stones[cell]}
        self._backgrounds = self._coloured_cells()

    def draw(self, palette: Palette) -> None:
        self._draw_grid()
        for cell in self._backgrounds:
            self._draw_background(cell)
        for cell in self._stones:
            self._draw_stone(cell)
        self._draw_cursor()
        # The texts come last, so that nothing covers a digit.
        self._draw_labels()
        self._draw_annotations()
        self._draw_coordinates(palette)

    def _coloured_cells(self) -> dict[int, str]:
        picture = self._picture
        backgrounds = {}
        for cell, mark in picture.marks.items():
            colour = _heat(mark)
            if colour != colours.WOOD:
                backgrounds[cell] = colour
        if picture.cursor in self._stones and self._grid.height >= 2:
            backgrounds[picture.cursor] = colours.CURSOR  # Brackets would cut into the stone.
        if picture.last is not None and self._grid.height <= 2:
            backgrounds[picture.last] = colours.LAST_MOVE  # A small stone has no room for a dot.
        for cell in picture.crossed:
            backgrounds[cell] = colours.BAD_ON_WOOD
        if picture.starred is not None:
            backgrounds[picture.starred] = colours.GOOD_ON_WOOD
        for cell in picture.winning:
            backgrounds[cell] = colours.WINNING_LINE
        return {cell: colour for cell, colour in backgrounds.items() if cell in self._corners}

    def _background(self, cell: int) -> str:
        return self._backgrounds.get(cell, colours.WOOD)

    # The grid

    def _lines(self, row: int, column: int) -> list[tuple[str, bool]]:
        board = self._picture.board
        return _grid_lines(self._grid.height, _edge(row, board.rows), _edge(column, board.columns))

    def _draw_grid(self) -> None:
        grid = self._grid
        style = ink(colours.GRID_LINE, colours.WOOD)
        for i, row in enumerate(self._rows):
            cells = [self._lines(row, column) for column in self._columns]
            for dy in range(grid.height):
                y = grid.y(i) + dy
                self._sheet.put(grid.left, y, "".join([cell[dy][0] for cell in cells]), style)
                if self._is_odd:
                    self._sheet.put(grid.left - 1, y, " ", style)
                elif dy == self._middle:
                    self._underline(y, "".join([cell[dy][0] for cell in cells]), style)

    def _underline(self, y: int, text: str, style: Style) -> None:
        """Draw a horizontal line of a grid with even cells, where it runs between two rows."""
        half = self._grid.width // 2
        start = half if self._columns[0] == 0 else 0
        end = -half if self._columns[-1] == self._picture.board.columns - 1 else None
        self._sheet.put(self._grid.left + start, y, text[start:end], style + _UNDERLINE)

    def _draw_background(self, cell: int) -> None:
        x, y = self._corners[cell]
        background = self._backgrounds[cell]
        style = ink(blend(background, colours.GRID_LINE, 0.8), background)
        row, column = divmod(cell, self._picture.board.columns)
        left = self._background(cell - 1) if column > 0 else colours.WOOD
        has_right = column < self._picture.board.columns - 1
        right = self._background(cell + 1) if has_right else colours.WOOD
        for dy, (text, underlined) in enumerate(self._lines(row, column)):
            self._sheet.put(x, y + dy, text, style + _UNDERLINE if underlined else style)
            # Half of the column on each side of an odd cell belongs to it.
            if self._is_odd and left != background:
                self._sheet.put(x - 1, y + dy, "▌", ink(left, background))
            if self._is_odd and right != background:
                self._sheet.put(x + self._width, y + dy, "▌", ink(background, right))

    # What is on it

    def _draw_stone(self, cell: int) -> None:
        picture = self._picture
        x, y = self._corners[cell]
        height = self._grid.height
        colour = colours.BLACK_STONE if picture.stones[cell] > 0 else colours.WHITE_STONE
        background = self._background(cell)
        is_marked = cell == picture.last or cell in picture.winning
        if height == 1:
            self._sheet.put(x, y, "◉" if is_marked else "●", ink(colour, background, bold=True))
            return

        diameter = self._grid.width - 0.8  # This leaves a gap between two stones.
        draw_shape(self._sheet, x, y, disc(self._width, height, diameter), colour, background)
        if not is_marked or height == 2:
            return
        dot = colours.WINNING_LINE if cell in picture.winning else colours.LAST_MOVE
        if height == 3:
            self._sheet.put(x + self._width // 2, y + 1, "●", ink(dot, colour))
        else:
            shape = disc(self._width, height, 0.3 * diameter)
            draw_shape(self._sheet, x, y, shape, dot, colour)

    def _draw_cursor(self) -> None:
        cell = self._picture.cursor
        if cell not in self._corners:
            return
        x, y = self._corners[cell]
        style = ink(colours.CURSOR, self._background(cell), bold=True)
        if self._grid.height == 1:
            self._sheet.put(x - 1, y, "[", style)
            self._sheet.put(x + 1, y, "]", style)
            return
        if cell in self._stones:
            return
        right = x + self._width - 1
        bottom = y + self._grid.height - 1
        self._sheet.put(x, y, "┏", style)
        self._sheet.put(right, y, "┓", style)
        self._sheet.put(x, bottom, "┗", style)
        self._sheet.put(right, bottom, "┛", style)

    def _draw_labels(self) -> None:
        """Write the best cells' texts. One that would cover a stone or touch a text is left out."""
        marks = self._picture.marks
        labelled = [cell for cell in marks if marks[cell].labelled and cell in self._corners]
        taken: set[tuple[int, int]] = set()  # the x and y of characters
        for cell in self._stones:
            x, y = self._corners[cell]
            taken.update((x + dx, y + self._middle) for dx in range(self._width))

        right_edge = self._grid.x(self._grid.columns)
        cursor = self._picture.cursor
        if cursor in self._corners and cursor not in labelled and self._grid.height == 1:
            x, y = self._corners[cursor]
            taken.update([(x - 1, y), (x, y), (x + 1, y)])

        for cell in sorted(labelled, key=lambda cell: -marks[cell].level):
            x, y = self._corners[cell]
            y += self._middle
            texts = marks[cell].texts
            text = first_that_fits(texts, self._width) or texts[-1]
            centred = x + (self._width - len(text) + 1) // 2
            starts = [centred]
            if len(text) > max(self._width, 2):  # It is wider than its cell, so it may move aside.
                has_labelled_neighbour = cell + 1 in labelled
                starts = (
                    [centred - 1, centred] if has_labelled_neighbour else [centred, centred - 1]
                )
                starts.append(centred + 1)
            for start in starts:
                characters = {(start + dx, y) for dx in range(len(text))}
                is_on_board = self._grid.left - 1 <= start <= right_edge - len(text)
                if is_on_board and not characters & taken:
                    # Without a space between them, two numbers would read as one.
                    taken |= characters | {(start - 1, y), (start + len(text), y)}
                    self._draw_label(cell, start, y, text)
                    break

    def _draw_label(self, cell: int, x: int, y: int, text: str) -> None:
        background = self._background(cell)
        style = ink(legible_on(background), background)
        left, _ = self._corners[cell]
        if self._grid.height >= 3:
            self._sheet.put(
                left, y, " " * self._width, style
            )  # A grid line would look like a minus.
            note = first_that_fits(self._picture.marks[cell].notes, self._width)
            self._sheet.put(left + (self._width - len(note) + 1) // 2, y + 1, note, style)
        if cell == self._picture.cursor and self._grid.height == 1:
            # The text covers the cursor's brackets, so it shows the cursor itself.
            style = ink(colours.WHITE_STONE, colours.CURSOR) + _UNDERLINE
        self._sheet.put(x, y, text, style)

    def _draw_annotations(self) -> None:
        """Draw a review's crosses, its numbered line and its star."""
        picture = self._picture
        for cell in picture.crossed:
            if cell not in self._stones:
                self._draw_symbol(cell, "✗", ink(colours.WHITE_STONE, colours.BAD_ON_WOOD, True))
        numbered = picture.numbered_moves()
        if self._grid.height == 1:
            # Longer numbers would run into each other. The text beside the board counts the rest.
            numbered = {cell: numbered[cell] for cell in picture.line[:9]}
        for cell, (number, side) in numbered.items():
            self._draw_numbered_stone(cell, number, side)
        if picture.starred is not None and picture.starred not in numbered:
            self._draw_symbol(picture.starred, "★", ink(colours.BLACK_STONE, colours.GOOD_ON_WOOD))

    def _draw_numbered_stone(self, cell: int, number: int, side: str) -> None:
        if cell not in self._corners:
            return
        colour = colours.BLACK_STONE if side == "X" else colours.WHITE_STONE
        height = self._grid.height
        if height >= 2:
            x, y = self._corners[cell]
            shape = disc(self._width, height, self._grid.width - 0.8)
            draw_shape(self._sheet, x, y, shape, colour, self._background(cell))
        star = "★" if cell == self._picture.starred else ""
        self._draw_symbol(cell, f"{star}{number}", ink(legible_on(colour), colour, bold=True))

    def _draw_symbol(self, cell: int, text: str, style: Style) -> None:
        if cell in self._corners:
            x, y = self._corners[cell]
            # What is too wide sticks out to the left, so a star parts two neighbouring numbers.
            start = x + (self._width - len(text)) // 2
            self._sheet.put(start, y + self._middle, text, style)

    def _draw_coordinates(self, palette: Palette) -> None:
        """Write the letters and numbers, and an arrow where the board goes on out of view."""
        grid = self._grid
        board = self._picture.board
        plain = ink(palette.muted)
        bright = ink(palette.accent, bold=True)
        cursor = self._picture.cursor
        cursor_row, cursor_column = (-1, -1) if cursor is None else divmod(cursor, board.columns)
        for j, column in enumerate(self._columns):
            style = bright if column == cursor_column else plain
            x = grid.x(j) + grid.height - 1
            self._sheet.put(x, grid.top - 1, COLUMN_LETTERS[column], style)
        for i, row in enumerate(self._rows):
            style = bright if row == cursor_row else plain
            self._sheet.put(grid.left - 3, grid.y(i) + self._middle, f"{row + 1:2}", style)

        if self._rows[0] > 0:
            self._sheet.put(grid.left - 3, grid.top, " ↑", bright)
        if self._rows[-1] < board.rows - 1:
            self._sheet.put(grid.left - 3, grid.y(grid.rows - 1), " ↓", bright)
        if self._columns[0] > 0:
            self._sheet.put(grid.left - 1, grid.top - 1, "←", bright)
        if self._columns[-1] < board.columns - 1:
            self._sheet.put(grid.x(grid.columns) - 1, grid.top - 1, "→", bright)


def _heat(mark: Mark) -> str:
    if mark.level > 0:
        colour = colours.GOOD_ON_WOOD
        share = 0.75 * mark.level
    else:  # Often nearly every move is bad, so this colour is fainter.
        colour = colours.BAD_ON_WOOD
        share = -0.4 * mark.level
    return blend(colours.WOOD, colour, share) if share >= _FAINTEST_HEAT else colours.WOOD


def _edge(index: int, count: int) -> int:
    """Return 0 for the first row or column, 2 for the last, and 1 for any other."""
    if index == 0:
        return 0
    return 2 if index == count - 1 else 1


@cache
def _grid_lines(height: int, row_edge: int, column_edge: int) -> list[tuple[str, bool]]:
    """Return the rows of characters of one empty cell, and whether each is underlined."""
    middle = (height - 1) // 2
    is_odd = height % 2 == 1
    rows = []
    for dy in range(height):
        is_above_board = row_edge == 0 and dy <= middle
        is_below_board = row_edge == 2 and dy > middle
        left = " "
        right = " "
        if is_odd and dy == middle:
            centre = _CROSSINGS[row_edge][column_edge]
            left = " " if column_edge == 0 else "─"
            right = " " if column_edge == 2 else "─"
        elif is_above_board or is_below_board:
            centre = " "
        else:
            centre = "│" if is_odd else "▕"
        text = left * (height - 1) + centre + right * height
        rows.append((text, not is_odd and dy == middle))
    return rows
