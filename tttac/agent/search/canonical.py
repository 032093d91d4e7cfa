"""The canonical form of a position: one that stands for all of its rotations and reflections.

A search of the canonical form gives all of those positions the same answer.
"""

import math
from functools import cache

import numpy as np

from tttac.agent.search.puct import SearchResult
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.symmetry import symmetry_permutations

_symmetries = cache(symmetry_permutations)


class Canonical:
    """Without `use_symmetries`, the canonical form is the position itself."""

    def __init__(self, position: NDArray, board: Board, use_symmetries: bool) -> None:
        permutations = _symmetries(board)
        if not use_symmetries:
            permutations = permutations[:1]  # the identity
        self.key = max(position[each].tobytes() for each in permutations)
        # A position that is symmetric itself has several permutations that give its canonical form.
        self._permutations = [each for each in permutations if position[each].tobytes() == self.key]
        self.position: NDArray = position[self._permutations[0]]

    def to_original(self, result: SearchResult) -> SearchResult:
        """Map a result back to the original position. Equivalent moves get equal shares."""
        shares = np.zeros_like(result.shares)
        for permutation in self._permutations:
            shares[permutation] = np.maximum(shares[permutation], result.shares)
        line = min(permutation[result.line].tolist() for permutation in self._permutations)
        total = math.fsum(shares)  # A plain sum would round differently for each rotation.
        return result._replace(shares=shares / total, line=line)
