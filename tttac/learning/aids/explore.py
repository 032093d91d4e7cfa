"""Exploring starts: some games begin from a random position that self-play might never reach."""

from collections.abc import Callable

import torch
from torch import Tensor

from tttac.agent.networks.layers import boards_of
from tttac.game.rules import Rules
from tttac.game.tree import game_tree
from tttac.learning.settings import Settings
from tttac.learning.vector_env import GameRules

SHORT_OPENING = 8  # Most random starts have fewer stones than this.
CROWDED_SHARE = 0.1  # This share of them fills up to 70% of the board.
ROW_SHARE = 0.3  # In this share, one player has several stones in a row.


def exploring_starts(
    settings: Settings, rules: GameRules, generator: torch.Generator
) -> Callable[[], Tensor]:
    """A function that draws a start position for each game."""
    if settings.tabulated:
        return UniformStarts(settings, rules, generator)
    return RandomOpenings(settings, generator, rules.empty.device)


class UniformStarts:
    """On 3×3, all the positions that the network can tell apart are equally likely."""

    def __init__(self, settings: Settings, rules: GameRules, generator: torch.Generator) -> None:
        tree = game_tree(settings.board)
        positions = tree.up_to_symmetry[0] if settings.symmetric else tree.positions
        boards = boards_of(torch.tensor(positions), settings.board)
        self._count = len(boards)
        self._positions = torch.cat([rules.from_boards(boards), rules.empty], -1)
        self._settings = settings
        self._generator = generator

    def __call__(self) -> Tensor:
        device = self._positions.device
        noise = torch.rand(self._settings.batch, generator=self._generator, device=device)
        # Noise above `explore` gives an index past the random positions: that is the empty board.
        index = (noise * (self._count / self._settings.explore)).clamp(max=self._count)
        return self._positions.index_select(-1, index.long())


class RandomOpenings:
    """On larger boards, a start is a few random moves, a crowded board, or a row of stones.

    Good players never build a bare row along an edge, so self-play alone never learns to block one.
    Unless a comment says otherwise, the tensors here have the shape (games, 1).
    """

    def __init__(
        self, settings: Settings, generator: torch.Generator, device: torch.device
    ) -> None:
        self._settings = settings
        self._board = board = settings.board
        self._generator = generator
        self._device = device
        self._rules = Rules(board, lambda table: torch.as_tensor(table, device=device))
        self._lines = self._rules.lines.T.contiguous()  # (lines, k)
        self._cell_numbers = torch.arange(board.cells, device=device)
        rows = torch.linspace(-1.3, 1.3, board.rows)
        columns = torch.linspace(-1.3, 1.3, board.columns)
        coordinates = torch.cartesian_prod(rows, columns)
        # The distances to each cell: a row from each cell, and a last row from the centre.
        origins = torch.cat([coordinates, torch.zeros(1, 2)])
        self._distances = torch.cdist(origins, coordinates).to(device)

    def _noise(self, columns: int = 1) -> Tensor:
        games = self._settings.batch
        return torch.rand(games, columns, generator=self._generator, device=self._device)

    def __call__(self) -> Tensor:
        board = self._board
        kind = self._noise()
        is_crowded = kind < CROWDED_SHARE
        has_row = kind > 1 - ROW_SHARE
        is_short_row = self._noise() < 0.25
        row_length = (board.k - 2 - is_short_row.long()) * has_row

        length = self._noise()
        moves_without_row = length * torch.where(is_crowded, 0.7 * board.cells, SHORT_OPENING)
        moves_with_row = 2 * row_length - 1 + (4 * length**2).long()
        moves = torch.where(has_row, moves_with_row, moves_without_row.long()).clamp(min=0)

        cells = self._order_of_cells(has_row, row_length)
        stones = self._stones_in_order(moves, row_length)
        positions = torch.zeros_like(stones).scatter_(1, cells, stones).T.contiguous()

        is_finished = (self._rules.along_lines(positions).abs() == board.k).any(0)
        explores = self._noise().squeeze(1) < self._settings.explore
        return torch.where(explores & ~is_finished, positions, self._rules.empty)

    def _order_of_cells(self, has_row: Tensor, row_length: Tensor) -> Tensor:
        """(games, cells): first the cells of the row, and then mostly cells that are near it."""
        board = self._board
        line_index = (self._noise().squeeze(1) * (len(self._lines) - 0.01)).long()
        line = self._lines.index_select(0, line_index)
        shuffled_line = line.gather(1, self._noise(board.k).argsort())
        origin = torch.where(has_row, shuffled_line[:, :1], board.cells)  # or else the centre
        distances = self._distances.index_select(0, origin.squeeze(1))
        sort_keys = self._noise(board.cells) + self._noise() * distances
        is_in_row = self._cell_numbers[: board.k] < row_length
        sort_keys.scatter_add_(1, shuffled_line, -10.0 * is_in_row)
        return sort_keys.argsort()

    def _stones_in_order(self, moves: Tensor, row_length: Tensor) -> Tensor:
        """(games, cells): the stone for each place in that order, or 0 for a free cell."""
        place = self._cell_numbers
        row_is_os = (self._noise() < 0.25) & (moves >= 2 * row_length)
        first_ply = row_is_os.long()
        # One player's first moves make the row, and the other's go to the next cells in the order.
        ply_in_row = 2 * place + first_ply
        ply_of_reply = 2 * (place - row_length) + 1 - first_ply
        ply = torch.where(place < 2 * row_length, ply_of_reply, place)
        ply = torch.where(place < row_length, ply_in_row, ply)
        stone = 1 - 2 * ((moves - ply) & 1)  # +1 for the player who is to move after the opening
        return (stone * (ply < moves)).char()
