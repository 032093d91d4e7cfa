"""Which cells are on the shortlist, and the input features of those cells.

The choice is knowledge of how to play: a good move is on open lines that hold many stones. It does
not say which of the listed cells is the best.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.networks import LISTED
from tttac.agent.networks.layers import array_converter, positions_for_counting
from tttac.game.arrays import Array, NDArray, array_module, as_int8, count_bits, int8_sum, take
from tttac.game.board import Board
from tttac.game.lines import Lines, lines_of
from tttac.game.rules import winning_lines

# The score of an open line that lacks 1, 2, … stones. An empty line scores 1.
_LINE_SCORES = (1000, 80, 20, 8, 3)


class Shortlist(NamedTuple):
    cells: Tensor  # (games, listed): the index of each listed cell
    used: Tensor  # (games, listed): False for the padding of a short list
    features: Tensor  # (features, games × listed); all 0 where it is not used
    links: Tensor  # (kinds × games, listed, listed): how many open lines two cells share
    totals: Tensor  # (kinds, games): of the open lines on the whole board


class ShortlistSizes(NamedTuple):
    """The length of the first axis of those fields of a `Shortlist`, for one game."""

    features: int
    links: int
    totals: int


def shortlist_sizes(board: Board) -> ShortlistSizes:
    return ShortlistSizes(features=6 * board.k - 4, links=2 * board.k - 3, totals=2 * board.k - 2)


class ShortlistEncoder(nn.Module):
    def __init__(self, board: Board, with_links: bool) -> None:
        super().__init__()
        self.board = board
        self.with_links = with_links

    def forward(self, boards: Tensor) -> Shortlist:
        builder = builder_for(self.board, boards.device)
        positions = positions_for_counting(boards)
        codes = builder.lines.codes(positions)
        cells, used = builder.choose(positions, codes)
        lines = builder.lines_through(cells, used, codes)
        links = builder.links(cells, used, lines) if self.with_links else lines[:0]
        totals = as_int8(builder.lines.by_kind(codes)[1:]).sum(1, dtype=array_module(codes).int16)
        # The factors make each feature about 1 in size.
        return Shortlist(
            torch.as_tensor(cells),
            torch.as_tensor(used),
            torch.as_tensor(builder.features(lines, used)).float().mul_(0.25).flatten(1),
            torch.as_tensor(links).float().flatten(0, 1),
            torch.as_tensor(totals).float().log1p_().mul_(0.5),
        )


@cache
def builder_for(board: Board, device: torch.device) -> "ShortlistBuilder[Any]":
    return ShortlistBuilder(board, array_converter(device))


class ShortlistBuilder(Generic[Array]):
    def __init__(self, board: Board, to_array: Callable[[NDArray], Array]) -> None:
        k: int = board.k
        self.lines: Lines[Array] = Lines(board, to_array)
        scores = np.zeros((k + 1) ** 2, np.int16)  # by a line's code
        by_stones: tuple[int, ...] = _LINE_SCORES[k - 2 :: -1]
        scores[lines_of(board).open_codes] = [1, *by_stones, *by_stones]
        self._scores: Array = to_array(scores)
        self._nearness: Array = to_array(_nearness_to_the_centre(board))
        self._shared: Array = to_array(_shared_lines(board).ravel())
        self._bits: Array = to_array(1 << np.arange(k, dtype=np.int8)[:, None, None, None])
        self._linking: Array = to_array(np.r_[: k - 1, k : 2 * k - 2])  # kinds with two free cells
        self._board = board

    def choose(self, positions: Array, codes: Array) -> tuple[Array, Array]:
        """The free cells whose lines have the highest scores. A tie goes to the more central."""
        xp = array_module(positions)
        scores = self._scores.take(xp.asarray(codes, dtype=xp.int64))
        through = self.lines.at_cells(scores[None]).reshape(-1, *positions.shape)
        rank = (through.sum(0, dtype=xp.int16) + self._nearness) * (positions == 0)
        ranks = torch.as_tensor(rank).T.contiguous()
        best, cells = ranks.topk(min(LISTED + 1, self._board.cells))
        # Cells that tie with the first unlisted cell are left out too, which keeps the symmetry.
        used = best[:, :LISTED] > best[:, LISTED:].sum(1, keepdim=True)
        return xp.asarray(cells[:, :LISTED]), xp.asarray(used)

    def lines_through(self, cells: Array, used: Array, codes: Array) -> Array:
        """1 for each open line through a listed cell: (2k − 1, k, 4, games, listed)."""
        games = len(cells)
        lines = take(self.lines.through, cells.reshape(-1), 2).reshape(-1, 4, *cells.shape)
        game_index = array_module(cells).arange(games, device=cells.device)
        index = lines * games + game_index[:, None]
        return as_int8(self.lines.by_kind(self.lines.padded(codes).take(index) * used))

    def features(self, lines: Array, used: Array) -> Array:
        """A cell's lines by kind, and the directions in which each kind is the fullest, times 4."""
        xp = array_module(lines)
        k = self._board.k
        counts = int8_sum(lines, 1)
        sides = counts[1:].reshape(2, k - 1, *counts.shape[1:])
        fullest = [sides[:, -1]]
        has_no_fuller = sides[:, -1] == 0
        for stones in reversed(range(k - 2)):
            fullest.append(sides[:, stones] * has_no_fuller)
            has_no_fuller &= sides[:, stones] == 0
        best = xp.concatenate(fullest)
        planes = [
            int8_sum(counts, 1),
            2 * int8_sum(best > 0, 1),
            2 * int8_sum(best > 1, 1),  # several such lines, as in an open three
            4 * as_int8(used)[None],
        ]
        joined: Array = xp.concatenate(planes)
        return joined

    def links(self, cells: Array, used: Array, lines: Array) -> Array:
        """(kinds, games, listed, listed). With lines as bits, `&` finds the shared ones."""
        xp = array_module(lines)
        by_direction = int8_sum(lines[self._linking] * self._bits, 1)
        bits = xp.stack([by_direction[:, d] for d in range(4)], -1).view(xp.int32)
        pairs = cells[:, :, None] * self._board.cells + cells[:, None]
        shared: Array = bits & (self._shared.take(pairs) * used[:, None])
        return count_bits(shared)


def _nearness_to_the_centre(board: Board) -> NDArray:
    """Between 0 and 1, so that it only breaks ties: (cells, 1)."""
    rows, columns = np.indices((board.rows, board.columns)).reshape(2, -1, 1)
    squared = (2 * rows - board.rows + 1) ** 2 + (2 * columns - board.columns + 1) ** 2
    return np.asarray((1023 - squared) / 1024, np.float32)


def _shared_lines(board: Board) -> NDArray:
    """Which of one cell's lines hold another cell, as a byte for each direction: (cells, cells)."""
    lines, directions = winning_lines(board)
    shared = np.zeros((board.cells, board.cells, 4), np.int8)
    for place, cells in enumerate(lines):
        shared[cells, np.delete(lines, place, 0), directions] |= 1 << place
    return shared.view(np.int32)[..., 0]
