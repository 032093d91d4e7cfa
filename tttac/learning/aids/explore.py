"""Exploring starts: some games begin from a random position, which self-play might never reach."""

from collections.abc import Callable

import torch
from torch import Tensor

from tttac.game.tree import whole_game
from tttac.learning.selfplay import SelfPlay

SHORT_OPENING = 8
CROWDED_SHARE = 0.1


def with_exploring_starts(games: SelfPlay) -> Callable[[], Tensor]:
    """Stands in for `games.openings`."""
    settings = games.settings
    random_positions = (_any_position if settings.board.classic else _random_moves)(games)

    def openings() -> Tensor:
        exploring = _noise(games, settings.batch) < settings.explore
        return torch.where(exploring, random_positions(), games.empty)

    return openings


def _noise(games: SelfPlay, *shape: int) -> Tensor:
    return torch.rand(shape, generator=games.generator, device=games.device)


def _any_position(games: SelfPlay) -> Callable[[], Tensor]:
    """Each of the positions that the network can tell apart is as likely as any other."""
    settings, tree = games.settings, whole_game(games.settings.board)
    positions = tree.up_to_symmetry[0] if settings.symmetric else tree.positions
    pool = games.from_positions(torch.tensor(positions))
    count = pool.shape[-1]
    return lambda: pool.index_select(-1, (_noise(games, settings.batch) * count).long() % count)


def _random_moves(games: SelfPlay) -> Callable[[], Tensor]:
    """A few random moves, and now and then enough to crowd the board."""
    board, count = games.settings.board, games.settings.batch
    down, across = (torch.linspace(-1.3, 1.3, side) for side in (board.rows, board.columns))
    remoteness = torch.hypot(down[:, None], across).flatten().to(games.device)
    plies = torch.arange(board.cells, device=games.device)

    def positions() -> Tensor:
        crowded = _noise(games, count, 1) < CROWDED_SHARE
        moves = _noise(games, count, 1) * torch.where(crowded, 0.7 * board.cells, SHORT_OPENING)
        moves = moves.long()
        # The order in which cells are taken; in some games, central cells come first.
        order = (_noise(games, count, board.cells) + remoteness * _noise(games, count, 1)).argsort()
        stones = ((plies < moves) * (1 - 2 * ((moves - plies) % 2))).char()
        started = torch.zeros_like(stones).scatter_(1, order, stones).T.contiguous()
        finished = (games.rules.along_lines(started).abs() == board.k).any(0)
        return torch.where(finished, games.empty, started)

    return positions
