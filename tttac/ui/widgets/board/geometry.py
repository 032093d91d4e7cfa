"""Where the cells go. A character is twice as high as wide, so a square cell is 2n × n of them."""

from typing import NamedTuple

from tttac.game.board import Board

_MAX_CELL_HEIGHT = 13
_LEFT_MARGIN = 3  # for the row numbers, and the edge of the board
_MIN_TILE_WIDTH = 6  # for "[100%]", even in a tile that is one row high


class Grid(NamedTuple):
    left: int
    top: int
    width: int  # of one cell
    height: int
    gap: int  # the rows between two cells; there are twice as many columns between them
    rows: int  # how many are in view
    columns: int

    def x(self, column: int) -> int:
        """Return the left edge of a column, counted from the first one in view."""
        return self.left + column * (self.width + 2 * self.gap)

    def y(self, row: int) -> int:
        return self.top + row * (self.height + self.gap)


def fit(board: Board, width: int, height: int) -> Grid:
    """Return the largest square cells that fit in this many characters, centred."""
    if board.classic:
        return _fit_tiles(width, height)

    free_width = width - _LEFT_MARGIN
    free_height = height - 1  # The top row holds the column letters.
    size = min(free_width // (2 * board.columns), free_height // board.rows, _MAX_CELL_HEIGHT)
    size = max(size, 1)
    # If even the smallest cells do not fit, only a part of the board is in view.
    rows = max(min(board.rows, free_height), 1)
    columns = max(min(board.columns, free_width // 2), 1)
    left = _LEFT_MARGIN + max(free_width - 2 * size * columns, 0) // 2
    top = 1 + max(free_height - size * rows, 0) // 2
    return Grid(left, top, 2 * size, size, 0, rows, columns)


def _fit_tiles(width: int, height: int) -> Grid:
    gap = 1 if height >= 11 and width >= 25 else 0
    max_width = max((width - 4 * gap) // 3, 2)
    max_height = (height - 2 * gap) // 3
    tile_height = max(min(max_height, max_width // 2, _MAX_CELL_HEIGHT), 1)
    tile_width = min(max_width, max(2 * tile_height, _MIN_TILE_WIDTH))
    left = max(width - 3 * tile_width - 4 * gap, 0) // 2
    top = max(height - 3 * tile_height - 2 * gap, 0) // 2
    return Grid(left, top, tile_width, tile_height, gap, 3, 3)
