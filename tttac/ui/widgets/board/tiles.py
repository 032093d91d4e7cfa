"""The 3×3 board: nine tiles, each with a large X or O, or with a number and its key."""

from rich.style import Style

from tttac.support.colours import blend, legible_on
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.board.geometry import Grid
from tttac.ui.widgets.board.picture import Picture, first_that_fits
from tttac.ui.widgets.board.shapes import SMALLEST_LETTER_HEIGHT, draw_shape, letter
from tttac.ui.widgets.drawing import Sheet

_HEAT = 0.55  # The share of the colour scale that is used. More would outshine the X and O.
_ORDINALS = {1: "1st", 2: "2nd", 3: "3rd"}  # A bare digit would look like the name of a cell.


def draw_tiles(sheet: Sheet, picture: Picture, grid: Grid, palette: Palette) -> None:
    for cell in range(picture.board.cells):
        row, column = divmod(cell, picture.board.columns)
        tile = grid._replace(left=grid.x(column), top=grid.y(row))
        _draw_tile(sheet, picture, cell, tile, palette)


def _colours(picture: Picture, cell: int, tile: Grid, palette: Palette) -> tuple[str, str]:
    """Return a tile's foreground and background."""
    if picture.stones[cell]:
        colour = palette.x if picture.stones[cell] > 0 else palette.o
        if cell in picture.winning:
            return palette.background, colour
        if cell == picture.last:
            return colour, blend(palette.cell, colour, 0.2)
        return colour, palette.cell

    if cell == picture.starred:
        background = palette.signed(_HEAT)
    elif cell in picture.crossed:
        background = palette.signed(-_HEAT)
    else:
        background = palette.cell
    if background != palette.cell:
        return legible_on(background), background

    mark = picture.marks.get(cell)
    if mark and mark.signed:
        background = palette.signed(_HEAT * mark.level)
    elif mark:
        background = palette.ramp(_HEAT * mark.level)
    if not tile.gap and cell % 2:  # Without gaps, a faint chequer keeps the tiles apart.
        background = blend(background, palette.text, 0.06)
    return legible_on(background) if mark else palette.muted, background


def _draw_tile(sheet: Sheet, picture: Picture, cell: int, tile: Grid, palette: Palette) -> None:
    colour, background = _colours(picture, cell, tile, palette)
    plain = ink(colour, background)
    for row in range(tile.height):
        sheet.put(tile.left, tile.top + row, " " * tile.width, plain)

    middle = tile.top + (tile.height - 1) // 2
    side = ".XO"[picture.stones[cell]]
    mark = picture.marks.get(cell)
    text = ""
    corner = ""
    if side == ".":
        corner = picture.board.cell_name(cell, picture.numpad)
        if mark:
            text = first_that_fits(mark.texts, tile.width - 1)
            text = text or first_that_fits(mark.texts, tile.width)
            note = first_that_fits(mark.notes, tile.width)
            if tile.height >= 2:
                sheet.put(tile.left + (tile.width - len(note)) // 2, middle + 1, note, plain)
        elif not tile.gap:
            text = "·"
    elif tile.height >= SMALLEST_LETTER_HEIGHT:
        shape = letter(side, tile.width, tile.height)
        draw_shape(sheet, tile.left, tile.top, shape, colour, background)
        if cell == picture.last and not picture.winning:
            corner = "•"
    else:
        text = f"*{side}*" if cell in picture.winning and tile.width > 2 else side
    if tile.height >= 3:
        sheet.put(tile.left, tile.top, corner, plain)

    style = ink(colour, background, bold=True)
    numbered = picture.numbered_moves()
    if cell in numbered:
        number, mover = numbered[cell]
        text = f"{mover} {_ORDINALS.get(number, f'{number}th')}"
        style = ink(palette.stone(mover), palette.cell, bold=True)
    if cell == picture.starred and cell in numbered:
        text = f"★ {text}"
    elif cell == picture.starred:
        text = "★"
    elif cell in picture.crossed and side == ".":
        text = "✗"
    if cell == picture.cursor:
        cursor = ink(palette.background, palette.accent, bold=True)
        if tile.width - len(text) >= 2:
            sheet.put(tile.left, middle, "[", cursor)
            sheet.put(tile.left + tile.width - 1, middle, "]", cursor)
        else:  # A bracket would cover a digit, and 19% would read as 9%.
            style = cursor + Style(underline=True)
    sheet.put(tile.left + (tile.width - len(text)) // 2, middle, text, style)
