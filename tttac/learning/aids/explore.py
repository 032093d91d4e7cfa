"""Exploring starts: some games begin from a random position, which self-play might never reach."""

from collections.abc import Callable

import torch
from torch import Tensor

from tttac.game.tree import whole_game
from tttac.learning.selfplay import SelfPlay

SHORT_OPENING = 8
CROWDED_SHARE = 0.1
ROW_SHARE = 0.3


def with_exploring_starts(games: SelfPlay) -> Callable[[], Tensor]:
    """Stands in for `games.openings`."""
    return (_any_position if games.settings.tabulated else _random_moves)(games)


def _noise(games: SelfPlay, *shape: int) -> Tensor:
    return torch.rand(shape, generator=games.generator, device=games.device)


def _any_position(games: SelfPlay) -> Callable[[], Tensor]:
    """Each of the positions that the network can tell apart is as likely as any other."""
    settings, tree = games.settings, whole_game(games.settings.board)
    positions = tree.up_to_symmetry[0] if settings.symmetric else tree.positions
    pool = torch.cat([games.from_positions(torch.tensor(positions)), games.empty], -1)
    count = pool.shape[-1] - 1

    def openings() -> Tensor:
        index = _noise(games, settings.batch) * (count / max(settings.explore, 1e-9))
        return pool.index_select(-1, index.clamp_(max=count).long())  # the rest begin empty

    return openings


def _random_moves(games: SelfPlay) -> Callable[[], Tensor]:
    """A few random moves; now and then enough to crowd the board, or with one side's in a row.

    Good players never lay a bare row along an edge, so self-play alone never learns to stop one.
    """
    board, count = games.settings.board, games.settings.batch
    down, across = (torch.linspace(-1.3, 1.3, side) for side in (board.rows, board.columns))
    places = torch.cartesian_prod(down, across)
    # From each cell, and last from the centre.
    distances = torch.cdist(torch.cat([places, torch.zeros(1, 2)]), places).to(games.device)
    rank = torch.arange(board.cells, device=games.device)
    lines, along = games.rules.lines.T.contiguous(), rank[: board.k]

    def openings() -> Tensor:
        chance, kind, length, pull, line, side, size = _noise(games, 7, count, 1)
        crowded, with_row = kind < CROWDED_SHARE, kind > 1 - ROW_SHARE
        row = (board.k - 2 - (size < 0.25).long()) * with_row  # its stones; mostly k − 2
        moves = (length * torch.where(crowded, 0.7 * board.cells, SHORT_OPENING)).long()
        moves = torch.where(with_row, 2 * row - 1 + (4 * length**2).long(), moves).clamp(0)
        in_line = lines.index_select(0, (line[:, 0] * (len(lines) - 0.01)).long())
        shuffled = in_line.gather(1, _noise(games, count, board.k).argsort())
        # Cells are taken in the order of these keys: the row's first, then often those near it.
        focus = torch.where(with_row, shuffled[:, :1], board.cells)
        keys = _noise(games, count, board.cells) + distances.index_select(0, focus[:, 0]) * pull
        keys.scatter_add_(1, shuffled, -10.0 * (along < row))
        # The row's cells go to every second ply, so that they are one side's.
        owner = ((side < 0.25) & (moves >= 2 * row)).long()
        ply = torch.where(rank < 2 * row, 2 * (rank - row) + 1 - owner, rank)
        ply = torch.where(rank < row, 2 * rank + owner, ply)
        stones = ((ply < moves) * (1 - 2 * ((moves - ply) & 1))).char()
        started = torch.zeros_like(stones).scatter_(1, keys.argsort(), stones).T.contiguous()
        finished = (games.rules.along_lines(started).abs() == board.k).any(0)
        return torch.where(finished | (games.settings.explore <= chance.T), games.empty, started)

    return openings
