"""The per-cell network: every cell goes through the same layers, so it fits any board with its k.

Inside, what is known of the cells has the shape (features, cells × games).
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from tttac.agent.networks import Heads
from tttac.agent.networks.cell_features import FINISHING, CellFeatures
from tttac.agent.networks.layers import HEAD_GAIN, CellLinear, Linear, NetworkOutput
from tttac.agent.networks.messages import MessageRound
from tttac.game.board import Board


class PerCellTrunk(nn.Module):
    """Describes each cell, and sums the board up."""

    def __init__(self, board: Board, inputs: int, width: int, rounds: int, moves: bool) -> None:
        super().__init__()
        self.first = CellLinear(inputs, width)
        self.rounds = nn.ModuleList(MessageRound(board, width) for _ in range(rounds))
        self.summary = Linear(width + inputs, width)
        self.rates_moves = moves
        if moves:
            self.second = CellLinear(width, width)
            self.context = Linear(width, width, bias=False)

    def forward(self, features: CellFeatures) -> tuple[Tensor, Tensor]:
        hidden = leaky_relu_(self.first(features.cells))
        for message_round in self.rounds:
            hidden = message_round(hidden, features)
        cells, games = features.free.shape
        mean = hidden.view(-1, cells, games).sum(1).T * (4 / cells)  # ×4: most cells are quiet
        summary = leaky_relu_(self.summary(torch.cat([mean, features.peaks], 1)))
        if self.rates_moves:
            context = self.context(summary).T.contiguous()[:, None]
            hidden = leaky_relu_(self.second(hidden).view(-1, cells, games) + context).flatten(1)
        return hidden, summary


class PerCellNetwork(nn.Module):
    def __init__(
        self,
        encoder: nn.Module,
        inputs: int,
        board: Board,
        width: int,
        rounds: int,
        heads: Heads,
        separate: bool,
    ) -> None:
        """`encoder` is a `CellEncoder`, which gives `inputs` features for each cell."""
        super().__init__()
        self.encoder = encoder
        self.trunk = PerCellTrunk(board, inputs, width, rounds, moves=True)
        self.actor = CellLinear(width, 1, HEAD_GAIN) if heads.actor else None
        self.critic_trunk = (
            PerCellTrunk(board, inputs, width, rounds, heads.q) if separate else None
        )
        self.critic = (CellLinear if heads.q else Linear)(width, 1, HEAD_GAIN)
        self.critic_direct = CellLinear(FINISHING, 1, HEAD_GAIN) if heads.q else None
        self.critic_decisive = Linear(width, 1, HEAD_GAIN) if heads.decisive else None

    def forward(self, boards: Tensor) -> NetworkOutput:
        features = self.encoder(boards)
        cells, summary = critic_cells, _ = self.trunk(features)
        if self.critic_trunk:
            critic_cells, summary = self.critic_trunk(features)
        if self.critic_direct:  # Q, with a short cut from the cells that finish a line
            q = self.critic(critic_cells) + self.critic_direct(features.cells[:FINISHING])
            values = q.view_as(features.free).T
        else:
            values = self.critic(summary).squeeze(1)
        logits = self.actor(cells).view_as(features.free).T if self.actor else values
        if self.critic_decisive:
            decisive_value = self.critic_decisive(summary).squeeze(1)
            return NetworkOutput(logits, values, decisive_value=decisive_value)
        return NetworkOutput(logits, values)
