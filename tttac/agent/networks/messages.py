"""Message passing between cells and lines, from which a per-cell network learns crossing lines."""

from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from tttac.agent.networks.cell_features import CellFeatures
from tttac.agent.networks.layers import CellLinear
from tttac.agent.networks.sparse_sums import line_sums
from tttac.game.board import Board

MESSAGE_SIZE = 12


class MessageRound(nn.Module):
    """Each open line sums its cells' messages, transforms the sum by its kind, and replies."""

    def __init__(self, board: Board, width: int) -> None:
        super().__init__()
        kinds = 2 * board.k - 1
        self.over_cells, self.over_lines = line_sums(board, MESSAGE_SIZE)
        self.send = CellLinear(width, MESSAGE_SIZE)
        self.receive = CellLinear(
            MESSAGE_SIZE, width, gain=0.5
        )  # The residual path starts stronger.
        self.gate = CellLinear(kinds, MESSAGE_SIZE)
        self.shift = CellLinear(kinds, MESSAGE_SIZE)

    def forward(self, hidden: Tensor, features: CellFeatures) -> Tensor:
        # The factors 0.4 and 0.25 keep the sums about as large as one of their terms.
        games = features.free.shape[1]
        summed = self.over_cells(self.send(hidden).view(MESSAGE_SIZE, -1, games)).flatten(1)
        replies = summed * self.gate(0.4 * features.lines)
        replies += self.shift(features.lines)
        received = self.over_lines(leaky_relu_(replies).view(MESSAGE_SIZE, -1, games))
        updated = self.receive((received * (0.25 * features.free)).flatten(1))
        updated += hidden
        return leaky_relu_(updated)
