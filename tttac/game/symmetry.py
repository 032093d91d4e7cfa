"""Turning and mirroring: positions that look different and are the same."""

from collections.abc import Callable
from typing import Generic

import numpy as np

from tttac.game.arrays import Array, Host, library, take_along
from tttac.game.board import Board

# Base-3 numbers up to 27 cells, and a hash beyond; small enough for exact sums in float64.
_MODULUS = 2**44 - 17


def images(board: Board) -> Host:
    """For each symmetry, where each cell goes: (8 or 4, cells)."""
    grid = np.arange(board.cells).reshape(board.rows, board.columns)
    turned = [np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4)]
    return np.array([image.ravel() for image in turned if image.shape == grid.shape])


class Symmetries(Generic[Array]):
    """Turns positions to one standard orientation."""

    def __init__(self, board: Board, place: Callable[[Host], Array]) -> None:
        goes_to = images(board)
        digits = np.array([pow(3, cell, _MODULUS) for cell in range(board.cells)], float)
        self._goes_to: Array = place(goes_to)
        self._digits: Array = place(digits[goes_to])
        self._comes_from: Array = place(goes_to.argsort(1))

    def _codes(self, positions: Array) -> Array:
        """A number for each image of each position: (symmetries, games)."""
        xp = library(positions)
        codes: Array = self._digits @ xp.asarray(positions, dtype=xp.float64)
        return codes

    def standard(self, positions: Array) -> Array:
        """The image with the highest number."""
        return take_along(positions, self._comes_from[self._codes(positions).argmax(0)].T)

    def standardise(self, positions: Array) -> tuple[Array, Array]:
        """The standard image of each position, and the slot in it of each original cell.

        Cells that a position's own symmetries exchange share one slot.
        """
        xp, codes = library(positions), self._codes(positions)
        reaches_it = (codes == xp.amax(codes, 0))[:, None]
        slots = xp.where(reaches_it, self._goes_to[:, :, None], len(positions))
        return self.standard(positions), xp.amin(slots, 0)
