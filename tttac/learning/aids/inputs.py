"""Richer inputs for the dense network: a plane for each side, and counts of the open lines."""

import torch
from torch import Tensor

from tttac.agent.networks.cell_features import counter_for
from tttac.agent.networks.layers import Encoder, native
from tttac.game.board import Board


class Planes(Encoder):
    """With `lines`, also how many open lines of each kind run through each free cell."""

    def __init__(self, board: Board, lines: bool) -> None:
        super().__init__()
        self.board, self.lines = board, lines
        self.count = (2 + lines * (2 * board.k - 1)) * (board.cells + 1)

    def forward(self, boards: Tensor) -> Tensor:
        stones = boards.flatten(1)
        planes = torch.stack([stones > 0, stones < 0], 1).float()  # (games, planes, cells)
        if self.lines:
            counts = counter_for(self.board, boards.device).lines.line_counts(native(boards))
            planes = torch.cat([planes, torch.as_tensor(counts.sum(1)).permute(2, 0, 1)], 1)
        # Centred inputs learn faster. Each plane's mean is taken out, and given once instead.
        means = planes.mean(2)
        return torch.cat([(planes - means[..., None]).flatten(1), means - 0.3], 1)
