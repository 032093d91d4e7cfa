"""The game tree below a position, stored as arrays. A position that recurs is stored once."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move
from tttac.game.symmetry import Symmetries

NO_CHILD = -1
"""The child index of a move that ends the game, or that the tree does not follow."""


class Ply(NamedTuple):
    """The unfinished positions at one depth. Each field has the shape (cells, positions)."""

    positions: NDArray
    played: NDArray  # whether the tree follows this move
    wins: NDArray  # whether this move wins at once
    child: NDArray  # the index in the next ply of the position after this move, or OVER


def _base_three(positions: NDArray) -> NDArray:
    """Return a different number for each position, with one digit for each cell."""
    place_values = 3 ** np.arange(len(positions))
    return np.asarray(place_values @ (positions + 1))


def unique_positions(positions: NDArray) -> tuple[NDArray, NDArray]:
    """Return the index and the inverse that `np.unique` would give for the columns."""
    # At most 16 cells differ within a ply. Without the others, the keys fit in 64 bits.
    cell_varies = (positions != positions[:, :1]).any(1)
    keys = _base_three(positions[cell_varies])
    _, first_index, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first_index, inverse


def plies(
    board: Board,
    root: NDArray,
    follow: Callable[[NDArray], NDArray] | None = None,
    fold: bool = False,
) -> Iterator[Ply]:
    """Yield the plies below `root`, breadth first.

    `follow` returns a mask of the moves to follow; by default, all legal moves are followed.
    With `fold`, positions that are rotations or reflections of one another count as one.
    """
    positions = root.reshape(-1, 1)
    symmetries = Symmetries(board, np.asarray)
    while positions.size:
        played = follow(positions) if follow else positions == 0
        wins = np.zeros(played.shape, bool)
        child = np.full(played.shape, NO_CHILD)
        cells, parents = played.nonzero()
        if cells.size == 0:
            yield Ply(positions, played, wins, child)
            return

        after, won, over = rules_of(board).play(positions.take(parents, 1), cells)
        wins[cells, parents] = won
        unfinished = after.compress(~over, 1)
        if fold:
            unfinished = symmetries.standard(unfinished)
        first_index, inverse = unique_positions(unfinished)
        child[cells[~over], parents[~over]] = inverse
        yield Ply(positions, played, wins, child)
        positions = unfinished.take(first_index, 1)


class Tree:
    """All the plies below a root, concatenated. Position 0 is the root.

    The arrays are those of `Ply`, except that `child` is an index into the whole tree.
    `layers[d]` is the slice that holds the positions at depth d.
    """

    def __init__(
        self,
        board: Board,
        root: NDArray,
        follow: Callable[[NDArray], NDArray] | None = None,
        fold: bool = False,
    ) -> None:
        self.board = board
        self.layers: list[slice] = []
        self.size = 0
        all_plies = []
        for ply in plies(board, root, follow, fold):
            start = self.size
            self.size += ply.positions.shape[1]
            self.layers.append(slice(start, self.size))
            child = np.where(ply.child == NO_CHILD, NO_CHILD, ply.child + self.size)
            all_plies.append(Ply(ply.positions, ply.played, ply.wins, child))
        self.positions: NDArray = np.concatenate([ply.positions for ply in all_plies], 1)
        self.played: NDArray = np.concatenate([ply.played for ply in all_plies], 1)
        self.wins: NDArray = np.concatenate([ply.wins for ply in all_plies], 1)
        self.child: NDArray = np.concatenate([ply.child for ply in all_plies], 1)
        self.x_to_move: NDArray = x_to_move(self.positions)

    @cached_property
    def up_to_symmetry(self) -> tuple[NDArray, NDArray, NDArray]:
        """The distinct canonical forms, each position's index in them, and where its cells go."""
        canonical, canonical_cells = Symmetries(self.board, np.asarray).canonicalise(self.positions)
        first_index, inverse = unique_positions(canonical)
        return canonical.take(first_index, 1), inverse, canonical_cells

    def backward_induction(
        self, summarise: Callable[[NDArray, slice], NDArray], gamma: float | NDArray
    ) -> tuple[NDArray, NDArray]:
        """Compute Q and V for the side to move, by backward induction from the last ply.

        `summarise` computes a layer's V from its Q. `gamma` may differ from position to position.
        """
        discount = np.broadcast_to(gamma, self.size)
        q = np.empty(self.child.shape)
        value = np.zeros(self.size + 1)  # The extra last entry is value[NO_CHILD], and stays 0.
        for layer in reversed(self.layers):
            # The next position's value is for the opponent, so it is subtracted.
            next_value = value[self.child[:, layer]]
            q[:, layer] = self.wins[:, layer] - discount[layer] * next_value
            value[layer] = summarise(q[:, layer], layer)
        return q, value[:-1]

    def evaluate_policy(self, policy: NDArray, gamma: float | NDArray) -> tuple[NDArray, NDArray]:
        """Compute Q and V when both sides sample their moves from `policy`."""

        def expected_q(q: NDArray, layer: slice) -> NDArray:
            return np.asarray((policy[:, layer] * q).sum(0))

        return self.backward_induction(expected_q, gamma)


@lru_cache(maxsize=4)
def tree_below(board: Board, position: bytes) -> Tree:
    """Return the tree below a position. It is cached because the app asks for it repeatedly."""
    return Tree(board, np.frombuffer(position, np.int8))


@cache
def game_tree(board: Board) -> Tree:
    """Return the tree below the empty board. Use this only if `board.listable` is true."""
    return tree_below(board, bytes(board.cells))


@cache
def _index_by_number(board: Board) -> NDArray:
    tree = game_tree(board)
    index = np.zeros(3**board.cells, np.int64)
    index[_base_three(tree.positions)] = np.arange(tree.size)
    return index


def index_in_game(board: Board, positions: NDArray) -> NDArray:
    """Return the index of each position in `game_tree`, or 0 if it is not there."""
    # This is `_base_three` in float32, which is faster, and exact on a listable board.
    place_values = 3 ** np.arange(board.cells, dtype=np.float32)
    numbers: NDArray = (place_values @ positions + place_values.sum()).astype(np.int64)
    return _index_by_number(board).take(numbers)
