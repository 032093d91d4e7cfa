"""The input features of the per-cell network: the open lines through a cell, and those that cross.

A line is open if only one player has stones on it. Its kind says whose they are, and how many.
For speed, the features are counted in int8 at four times their value.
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

WINNING_FEATURES = 2
"""The first two features are 1 if the cell wins for the player to move, and for either player."""


class CellFeatures(NamedTuple):
    cells: Tensor  # (features, cells × games); all 0 for a taken cell
    maxima: Tensor  # (games, features): the maximum of each feature over the cells
    lines: Tensor  # (kinds, lines × games): each open line's kind, one-hot; empty without messages
    free: Tensor  # (cells, games)


class CellEncoder(nn.Module):
    """A network with message passing learns how lines cross, so it gets no features for that."""

    def __init__(self, board: Board, for_messages: bool) -> None:
        super().__init__()
        self.board = board
        self.for_messages = for_messages
        through, across = _crossing_kinds(board.k)
        crossings = 0 if for_messages else 2 * len(through) * len(across)
        self.count = 4 * (2 * board.k - 1) + 1 + crossings

    def forward(self, boards: Tensor) -> CellFeatures:
        counter = counter_for(self.board, boards.device)
        positions = positions_for_counting(boards)
        lines = counter.lines.open_lines(positions)
        planes = counter.planes(positions, lines, crossings=not self.for_messages)
        maxima = array_module(planes).amax(planes, 1)
        return CellFeatures(
            cells=torch.as_tensor(planes).float().mul_(0.25).flatten(1),
            maxima=0.25 * torch.as_tensor(maxima).T,
            lines=torch.as_tensor(lines if self.for_messages else lines[:0]).float().flatten(1),
            free=torch.as_tensor(positions == 0).float(),
        )


@cache
def counter_for(board: Board, device: torch.device) -> "FeatureCounter[Any]":
    return FeatureCounter(board, array_converter(device))


class FeatureCounter(Generic[Array]):
    def __init__(self, board: Board, to_array: Callable[[NDArray], Array]) -> None:
        cells, directions = winning_lines(board)
        self.lines: Lines[Array] = Lines(board, to_array)
        self._k = board.k
        # For each cell of each line, its index in an array of the shape (directions, cells).
        self._cells_of_lines: Array = to_array((directions * board.cells + cells).ravel())

    def planes(self, positions: Array, lines: Array, crossings: bool) -> Array:
        """The features, of the shape (features, cells, games)."""
        xp = array_module(positions)
        k = self._k
        counts = self.lines.line_counts(positions, lines)  # (kinds, directions, cells, games)
        directions = int8_sum(counts > 0, 1)
        has_kind = 4 * as_int8(directions > 0)
        wins = has_kind[k - 1]
        opponent_wins = has_kind[-1]
        planes = [
            4 * xp.stack([wins, wins | opponent_wins]),
            int8_sum(counts, 1),
            2 * directions,
            4 * int8_sum(counts > 1, 1),  # directions with several such lines, as in an open three
            has_kind[: k - 1],
            has_kind[k:-1],
            4 * as_int8(positions == 0)[None],
        ]
        if crossings:
            planes.append(self._crossings(lines, counts, offset=0))
            planes.append(self._crossings(lines, counts, offset=k - 1))
        joined: Array = xp.concatenate(planes)
        return joined

    def _crossings(self, lines: Array, counts: Array, offset: int) -> Array:
        """For one player: how many of their lines cross their lines through this cell, elsewhere.

        There is a plane for each kind of line through the cell and each kind that crosses it.
        Adding `offset` to a number of stones gives that player's kind. Kind 0 belongs to both.
        """
        xp = array_module(lines)
        games = lines.shape[2]
        stones_through, stones_across = _crossing_kinds(self._k)
        through = [stones + offset if stones else 0 for stones in stones_through]
        across = [stones + offset if stones else 0 for stones in stones_across]

        along: Array = xp.stack([counts[kind] for kind in across])
        along = as_int8(along > 0) + as_int8(along > 1)
        # The lines through each cell in the three other directions: (across, 4, cells, games).
        sideways: Array = int8_sum(along, 1)[:, None] - along
        per_line = take(sideways.reshape(len(across), -1, games), self._cells_of_lines, 1)
        per_line = int8_sum(per_line.reshape(len(across), self._k, -1, games), 1)
        planes = []
        for kind in through:
            most_crossed = xp.amax(self.lines.at_cells(per_line * as_int8(lines[kind])), 1)
            planes.append(int8_sum((most_crossed - sideways) * as_int8(counts[kind] > 0), 1))
        joined: Array = xp.concatenate(planes)
        return joined


def _crossing_kinds(k: int) -> tuple[range, range]:
    """The lines that matter lack two to four stones, and are crossed by ones that lack 2 or 3."""
    return range(max(k - 4, 0), k - 1), range(k - 3, k - 1)
