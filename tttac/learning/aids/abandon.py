"""Leaving dull games: once few lines are open a draw is all but certain, and teaches little."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from tttac.game.lines import Lines
from tttac.learning.selfplay import SelfPlay


def leaving_dull_games(games: SelfPlay) -> Callable[[Tensor], Tensor]:
    """Stands in for `games.go_on_with`. It acts between batches, where returns bootstrap anyway."""
    lines = Lines(games.settings.board, partial(torch.as_tensor, device=games.device))

    def worth_playing(positions: Tensor) -> Tensor:
        return lines.open_lines(positions).any(0).float().mean(0) >= games.settings.abandon

    return worth_playing
