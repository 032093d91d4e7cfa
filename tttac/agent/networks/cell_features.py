"""What the per-cell network is shown of a cell: the open lines through it, and those that cross.

Counting is done in int8, in quarters.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, NamedTuple

import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import array_converter, positions_for_counting
from tttac.game.arrays import Array, NDArray, array_module, as_int8, int8_sum, take
from tttac.game.board import Board
from tttac.game.lines import Lines
from tttac.game.rules import winning_lines

FINISHING = 2
"""The first features: whether the cell would win for the mover, and for either side."""


class CellFeatures(NamedTuple):
    cells: Tensor  # (features, cells × games); all 0 on a taken cell
    peaks: Tensor  # (games, features): each feature's maximum over the cells
    lines: Tensor  # (2k − 1, lines × games): 1 at each open line's kind; empty without messages
    free: Tensor  # (cells, games)


class CellEncoder(nn.Module):
    """A network with messages learns how lines cross, and so is not told."""

    def __init__(self, board: Board, for_messages: bool) -> None:
        super().__init__()
        self.board, self.for_messages = board, for_messages
        through, across = _crossing_kinds(board.k)
        crossings = 0 if for_messages else 2 * len(through) * len(across)
        self.count = 4 * (2 * board.k - 1) + 1 + crossings

    def forward(self, boards: Tensor) -> CellFeatures:
        counter, positions = counter_for(self.board, boards.device), positions_for_counting(boards)
        lines = counter.lines.open_lines(positions)
        quarters = counter.planes(positions, lines, crossings=not self.for_messages)
        peaks = array_module(quarters).amax(quarters, 1)
        return CellFeatures(
            torch.as_tensor(quarters).float().mul_(0.25).flatten(1),
            0.25 * torch.as_tensor(peaks).T,
            torch.as_tensor(lines if self.for_messages else lines[:0]).float().flatten(1),
            torch.as_tensor(positions == 0).float(),
        )


@cache
def counter_for(board: Board, device: torch.device) -> "Counter[Any]":
    return Counter(board, array_converter(device))


class Counter(Generic[Array]):
    def __init__(self, board: Board, place: Callable[[NDArray], Array]) -> None:
        cells, directions = winning_lines(board)
        self.lines: Lines[Array] = Lines(board, place)
        self._k = board.k
        self._on_lines: Array = place((directions * board.cells + cells).ravel())

    def planes(self, positions: Array, lines: Array, crossings: bool) -> Array:
        """(features, cells, games)"""
        xp, k = array_module(positions), self._k
        counts = self.lines.line_counts(positions, lines)
        directions = int8_sum(counts > 0, 1)
        present = 4 * as_int8(directions > 0)
        planes = [
            4 * xp.stack([present[k - 1], present[k - 1] | present[-1]]),  # the FINISHING ones
            int8_sum(counts, 1),
            2 * directions,
            4 * int8_sum(counts > 1, 1),  # directions with room to spare, such as an open three
            present[: k - 1],
            present[k:-1],
            4 * as_int8(positions == 0)[None],
        ]
        if crossings:
            planes += [self._crossings(lines, counts, first) for first in (0, k - 1)]
        joined: Array = xp.concatenate(planes)
        return joined

    def _crossings(self, lines: Array, counts: Array, offset: int) -> Array:
        """For one side: how many of its lines cross its lines through this cell, elsewhere.

        A plane for each kind of line through the cell and each kind that crosses it.
        """
        xp, games = array_module(lines), lines.shape[2]
        through, across = ([j and j + offset for j in js] for js in _crossing_kinds(self._k))
        along: Array = xp.stack([counts[kind] for kind in across])
        along = as_int8(along > 0) + as_int8(along > 1)
        sideways: Array = int8_sum(along, 1)[:, None] - along  # (across, 4, cells, games)
        per_line = take(sideways.reshape(len(across), -1, games), self._on_lines, 1)
        per_line = int8_sum(per_line.reshape(len(across), self._k, -1, games), 1)
        planes = []
        for kind in through:
            best = xp.amax(self.lines.at_cells(per_line * as_int8(lines[kind])), 1)
            planes.append(int8_sum((best - sideways) * as_int8(counts[kind] > 0), 1))
        joined: Array = xp.concatenate(planes)
        return joined


def _crossing_kinds(k: int) -> tuple[range, range]:
    """The lines that matter lack two to four stones, and are crossed by ones that lack 2 or 3."""
    return range(max(k - 4, 0), k - 1), range(k - 3, k - 1)
