"""Rotations and reflections of the board. They change how a position looks, but not its value."""

from collections.abc import Callable
from typing import Generic

import numpy as np

from tttac.game.arrays import Array, NDArray, array_module, take_along
from tttac.game.board import Board

# A position's key is its base-3 number on boards of up to 27 cells, and a hash on larger ones.
# The modulus is small enough that float64 adds up a key exactly.
_MODULUS = 2**44 - 17


def symmetry_permutations(board: Board) -> NDArray:
    """Return where each symmetry moves each cell: (8, cells) if square, or else (4, cells)."""
    grid = np.arange(board.cells).reshape(board.rows, board.columns)
    permutations = []
    for reflection in (grid, grid.T):
        for quarter_turns in range(4):
            image = np.rot90(reflection, quarter_turns)
            if image.shape == grid.shape:
                permutations.append(image.ravel())
    return np.array(permutations)


class Symmetries(Generic[Array]):
    """Finds a position's canonical form: the rotation or reflection with the highest key."""

    def __init__(self, board: Board, place: Callable[[NDArray], Array]) -> None:
        permutations = symmetry_permutations(board)
        place_values = np.array([pow(3, cell, _MODULUS) for cell in range(board.cells)], float)
        self._permutations: Array = place(permutations)
        self._inverse_permutations: Array = place(permutations.argsort(1))
        self._place_values: Array = place(place_values[permutations])

    def _keys(self, positions: Array) -> Array:
        """Return the key of each position under each symmetry: (symmetries, games)."""
        xp = array_module(positions)
        keys: Array = self._place_values @ xp.asarray(positions, dtype=xp.float64)
        return keys

    def standard(self, positions: Array) -> Array:
        """Return the canonical form of each position."""
        best_symmetry = self._keys(positions).argmax(0)
        return take_along(positions, self._inverse_permutations[best_symmetry].T)

    def canonicalise(self, positions: Array) -> tuple[Array, Array]:
        """Return the canonical forms, and the cell in them that each original cell moves to.

        If a position is itself symmetric, its equivalent cells all move to the lowest of them.
        """
        xp = array_module(positions)
        keys = self._keys(positions)
        is_canonical = (keys == xp.amax(keys, 0))[:, None]  # (symmetries, 1, games)
        no_cell = len(positions)
        destinations = xp.where(is_canonical, self._permutations[:, :, None], no_cell)
        return self.standard(positions), xp.amin(destinations, 0)
