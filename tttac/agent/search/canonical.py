"""Searching one standard image of a position, so that all of its images get the same answer."""

from functools import cache

import numpy as np

from tttac.agent.search.puct import SearchResult
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.symmetry import symmetry_permutations

_images = cache(symmetry_permutations)


class Canonical:
    """With `turn` off, `standard` is the position as it stands."""

    def __init__(self, position: NDArray, board: Board, turn: bool) -> None:
        ways = list(_images(board) if turn else _images(board)[:1])
        greatest = max(position[way].tobytes() for way in ways)
        self._ways = [way for way in ways if position[way].tobytes() == greatest]
        self.standard: NDArray = position[self._ways[0]]

    def back(self, thought: SearchResult) -> SearchResult:
        """Moves that the position's own symmetries exchange get equal shares."""
        shares = np.zeros_like(thought.shares)
        for way in self._ways:
            shares[way] = np.maximum(shares[way], thought.shares)
        line = min(way[thought.line].tolist() for way in self._ways)
        return thought._replace(shares=shares / shares.sum(), line=line)
