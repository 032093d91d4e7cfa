"""The reflex: while some line lacks just one stone, two weights replace the whole policy.

This is knowledge of how to play. The weights are learned, but once both are above zero the agent
takes every win and blocks every single threat, whatever the actor thinks.
"""

import torch
from torch import Tensor, nn

from tttac.agent.networks.cell_features import counter_for
from tttac.agent.networks.layers import HEAD_GAIN, Encoder, Wrapper, native
from tttac.game.board import Board

GAIN = 8.0  # so that two weights grow as fast as a whole network's logits


class FinishingCells(Encoder):
    """Which cells would win for the mover, and which for either side: (2, cells, games).

    Not "for the other side": a win would then have to outweigh a block, which draws seldom teach.
    """

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor]:
        lines = counter_for(self.board, boards.device).lines
        wins, dangers = lines.finishing_cells(native(boards))
        either = wins | dangers
        cells = torch.stack([torch.as_tensor(wins), torch.as_tensor(either)])
        return GAIN * cells, torch.as_tensor(either.any(0))


class Reflex(Wrapper):
    def __init__(self, network: nn.Module, board: Board) -> None:
        super().__init__(network)
        self.finishing = FinishingCells(board)
        self.reflex = nn.Parameter(torch.randn(2) * HEAD_GAIN / 2**0.5)

    def forward(self, boards: Tensor) -> tuple[Tensor, ...]:
        logits, *rest = self.wrapped(boards)
        cells, urgent = self.finishing(boards)
        reflex_logits = (self.reflex[None] @ cells.flatten(1)).view_as(cells[0])
        return torch.where(urgent, reflex_logits, logits.T).T, *rest
