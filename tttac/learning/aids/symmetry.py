"""Symmetry: the network sees each position in one orientation, so it learns up to eight at once."""

from functools import cache, partial

import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import Encoder, Wrapper, positions_of
from tttac.game.board import Board
from tttac.game.symmetry import Symmetries


@cache
def _symmetries(board: Board, device: torch.device) -> Symmetries[Tensor]:
    return Symmetries(board, partial(torch.as_tensor, device=device))


class Standardise(Encoder):
    """The standard image of each board, and the cell in it that each original cell reads."""

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor]:
        standard, slots = _symmetries(self.board, boards.device).standardise(positions_of(boards))
        return standard.T.float().contiguous().view_as(boards), slots.T.contiguous()


class Symmetric(Wrapper):
    def __init__(self, network: nn.Module, board: Board) -> None:
        super().__init__(network)
        self.standardise = Standardise(board)

    def forward(self, boards: Tensor) -> tuple[Tensor, ...]:
        standard, slots = self.standardise(boards)
        # Whatever has an entry for each cell is turned back.
        return tuple(x.gather(1, slots) if x.ndim == 2 else x for x in self.wrapped(standard))
