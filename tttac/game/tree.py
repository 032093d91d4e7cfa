"""Every position that can follow from one, compiled from the rules into a table."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move
from tttac.game.symmetry import Symmetries

OVER = -1
"""The child of a move that ends the game, or that is not played."""


class Ply(NamedTuple):
    """The unfinished positions at one depth. Each field has the shape (cells, positions)."""

    positions: Host
    played: Host
    wins: Host
    child: Host  # an index into the next ply, or OVER


def distinct(positions: Host) -> tuple[Host, Host]:
    """The index of one copy of each distinct position, and which of them each position is."""
    varying = positions[(positions != positions[:, :1]).any(1)]
    keys = 3 ** np.arange(len(varying)) @ varying  # exact: a ply varies in 16 cells at most
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def index_among(known: Host, positions: Host) -> Host:
    """Where each of `positions` is among the `known` ones; 0, the empty board, if it is not."""
    first, which = distinct(np.concatenate([known, positions], 1))
    index = first[which[known.shape[1] :]]
    return np.where(index < known.shape[1], index, 0)


def plies(
    board: Board, root: Host, follow: Callable[[Host], Host] | None = None, fold: bool = False
) -> Iterator[Ply]:
    """Walk down from `root`, along the moves that `follow` marks (by default, all legal ones).

    With `fold`, positions that are images of one another are visited as one.
    """
    positions, symmetries = root.reshape(-1, 1), Symmetries(board, np.asarray)
    while positions.size:
        played = follow(positions) if follow else positions == 0
        wins, child = np.zeros(played.shape, bool), np.full(played.shape, OVER)
        cells, parents = played.nonzero()
        following = positions[:, :0]
        if cells.size:
            after, won, over = rules_of(board).play(positions.take(parents, 1), cells)
            wins[cells, parents] = won
            after = after.compress(~over, 1)
            after = symmetries.standard(after) if fold else after
            first, child[cells[~over], parents[~over]] = distinct(after)
            following = after.take(first, 1)
        yield Ply(positions, played, wins, child)
        positions = following


class Tree:
    """The plies below a root, side by side. Position 0 is the root."""

    def __init__(
        self,
        board: Board,
        root: Host,
        follow: Callable[[Host], Host] | None = None,
        fold: bool = False,
    ) -> None:
        self.board = board
        self.layers: list[slice] = []
        parts, end = [], 0
        for ply in plies(board, root, follow, fold):
            start, end = end, end + ply.positions.shape[1]
            self.layers.append(slice(start, end))
            parts.append(ply._replace(child=np.where(ply.child == OVER, OVER, ply.child + end)))
        self.size = end
        self.positions, self.played, self.wins, self.child = (
            np.concatenate(field, 1) for field in zip(*parts, strict=True)
        )
        self.x_to_move: Host = x_to_move(self.positions)

    @cached_property
    def up_to_symmetry(self) -> tuple[Host, Host, Host]:
        """The distinct standard positions; which one each position is; and its cells' slots."""
        standard, slots = Symmetries(self.board, np.asarray).standardise(self.positions)
        first, which = distinct(standard)
        return standard.take(first, 1), which, slots

    def back_up(
        self, summarise: Callable[[Host, slice], Host], gamma: float | Host
    ) -> tuple[Host, Host]:
        """Move values Q and position values V, for the side to move, from the last ply back.

        `summarise` makes a layer's V from its Q. `gamma` may differ from position to position.
        """
        discount = np.broadcast_to(gamma, self.size)
        q, value = np.empty(self.child.shape), np.zeros(self.size + 1)  # value[OVER] stays 0
        for layer in reversed(self.layers):
            q[:, layer] = self.wins[:, layer] - discount[layer] * value[self.child[:, layer]]
            value[layer] = summarise(q[:, layer], layer)
        return q, value[:-1]

    def expect(self, policy: Host, gamma: float | Host) -> tuple[Host, Host]:
        """Q and V when every move is drawn from `policy`."""
        return self.back_up(lambda q, layer: (policy[:, layer] * q).sum(0), gamma)


@lru_cache(maxsize=4)
def tree_below(board: Board, position: bytes) -> Tree:
    """The tree of one position, kept because a screen asks for it again and again."""
    return Tree(board, np.frombuffer(position, np.int8))


@cache
def whole_game(board: Board) -> Tree:
    """The tree of a listable board."""
    return tree_below(board, bytes(board.cells))


def _base_three(positions: Host) -> Host:
    return np.asarray(3 ** np.arange(len(positions)) @ (positions + 1))


@cache
def _index_by_number(board: Board) -> Host:
    tree, index = whole_game(board), np.zeros(3**board.cells, np.int64)
    index[_base_three(tree.positions)] = np.arange(tree.size)
    return index


def index_in_game(board: Board, positions: Host) -> Host:
    """Where each position is in `whole_game`; 0, the empty board, if it is not there."""
    return _index_by_number(board).take(_base_three(positions))
