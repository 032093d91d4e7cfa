"""Symmetry: the network sees each position in one orientation, so it learns up to eight at once."""

from functools import cache, partial

import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import NetworkOutput, Wrapper, boards_of, positions_of
from tttac.game.board import Board
from tttac.game.symmetry import Symmetries


@cache
def _symmetries(board: Board, device: torch.device) -> Symmetries[Tensor]:
    return Symmetries(board, partial(torch.as_tensor, device=device))


class Canonicalise(nn.Module):
    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor]:
        """Each board in its canonical orientation, and where each original cell is in that."""
        symmetries = _symmetries(self.board, boards.device)
        canonical, cell_map = symmetries.canonicalise(positions_of(boards))
        return boards_of(canonical, self.board).contiguous(), cell_map.T.contiguous()


class Symmetric(Wrapper):
    def __init__(self, network: nn.Module, canonicalise: nn.Module) -> None:
        super().__init__(network)
        self.canonicalise = canonicalise

    def forward(self, boards: Tensor) -> NetworkOutput:
        canonical_boards, cell_map = self.canonicalise(boards)
        output: NetworkOutput = self.wrapped(canonical_boards)
        logits = output.logits.gather(1, cell_map)
        values = output.values
        if values.ndim == 2:  # A Q critic has a value for each cell.
            values = values.gather(1, cell_map)
        return output._replace(logits=logits, values=values)
