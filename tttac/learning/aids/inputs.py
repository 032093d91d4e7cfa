"""Richer inputs for the dense network: a plane for each player, and counts of the open lines."""

import torch
from torch import Tensor, nn

from tttac.agent.networks.cell_features import counter_for
from tttac.agent.networks.layers import positions_for_counting
from tttac.game.board import Board

TYPICAL_MEAN = 0.3  # of a plane


class Planes(nn.Module):
    """With `lines`, it also counts the open lines of each kind that pass through each free cell."""

    def __init__(self, board: Board, lines: bool) -> None:
        super().__init__()
        self.board = board
        self.lines = lines
        kinds_of_line = 2 * board.k - 1
        planes = 2 + kinds_of_line if lines else 2
        self.count = planes * (board.cells + 1)

    def forward(self, boards: Tensor) -> Tensor:
        stones = boards.flatten(1)
        planes = torch.stack([stones > 0, stones < 0], 1).float()  # (games, planes, cells)
        if self.lines:
            by_direction = counter_for(self.board, boards.device).lines.line_counts(
                positions_for_counting(boards)
            )
            line_planes = torch.as_tensor(by_direction.sum(1)).permute(2, 0, 1)
            planes = torch.cat([planes, line_planes], 1)
        # Centred inputs learn faster, so each plane's mean is subtracted and is an extra input.
        means = planes.mean(2)
        centred = planes - means.unsqueeze(2)
        return torch.cat([centred.flatten(1), means - TYPICAL_MEAN], 1)
