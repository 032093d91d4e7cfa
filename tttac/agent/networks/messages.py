"""Messages between cells and lines, from which a per-cell network learns how lines cross."""

from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from tttac.agent.networks.cell_features import CellFeatures
from tttac.agent.networks.layers import CellLinear
from tttac.agent.networks.sparse_sums import line_sums
from tttac.game.board import Board

MESSAGE = 12  # numbers in a message


class MessageRound(nn.Module):
    """Each open line sums its free cells' messages, reads the sum by its own kind, and answers."""

    def __init__(self, board: Board, width: int) -> None:
        super().__init__()
        kinds = 2 * board.k - 1
        self.over_cells, self.over_lines = line_sums(board, MESSAGE)
        self.send = CellLinear(width, MESSAGE)
        self.receive = CellLinear(MESSAGE, width, gain=0.5)  # a cell trusts itself first
        self.gate = CellLinear(kinds, MESSAGE)
        self.shift = CellLinear(kinds, MESSAGE)

    def forward(self, hidden: Tensor, features: CellFeatures) -> Tensor:
        # 0.4 and 0.25 keep sums over k cells, and over many lines, near the size of one term.
        games = features.free.shape[1]
        heard = self.over_cells(self.send(hidden).view(MESSAGE, -1, games)).flatten(1)
        answers = heard * self.gate(0.4 * features.lines)
        answers += self.shift(features.lines)
        received = self.over_lines(leaky_relu_(answers).view(MESSAGE, -1, games))
        updated = self.receive((received * (0.25 * features.free)).flatten(1))
        updated += hidden
        return leaky_relu_(updated)
