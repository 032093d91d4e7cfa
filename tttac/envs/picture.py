"""A position as an RGB image, for the render mode `rgb_array`."""

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board

BACKGROUND_COLOUR = (250, 248, 242)
GRID_COLOUR = (150, 150, 150)
X_COLOUR = (0, 114, 178)
O_COLOUR = (213, 94, 0)


def draw_position(stones: NDArray, board: Board) -> NDArray:
    """`stones` has +1 for X and −1 for O. The image is uint8, of shape (height, width, 3)."""
    # Video encoders prefer sides that are multiples of 16 pixels.
    cell_pixels = 96 if max(board.rows, board.columns) <= 6 else 32
    free_cell, x_cell, o_cell = _draw_cells(cell_pixels)
    cell_images = {0: free_cell, 1: x_cell, -1: o_cell}
    row_images = []
    for row in stones.reshape(board.rows, board.columns).tolist():
        row_images.append(np.hstack([cell_images[stone] for stone in row]))
    return np.vstack(row_images)


def _draw_cells(pixels: int) -> tuple[NDArray, NDArray, NDArray]:
    """The images of a free cell, an X and an O."""
    # The distance of each pixel from the centre of the cell along each axis, from 0 to 1.
    distances = np.abs(np.linspace(-1, 1, pixels))
    x, y = np.meshgrid(distances, distances)

    free_cell = np.full((pixels, pixels, 3), GRID_COLOUR, np.uint8)
    free_cell[1:-1, 1:-1] = BACKGROUND_COLOUR

    x_cell = free_cell.copy()
    x_cell[(np.abs(x - y) < 0.14) & (x + y < 1.2)] = X_COLOUR

    o_cell = free_cell.copy()
    o_cell[np.abs(np.hypot(x, y) - 0.56) < 0.1] = O_COLOUR
    return free_cell, x_cell, o_cell
