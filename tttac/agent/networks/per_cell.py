"""The per-cell network: every cell goes through the same layers, so it fits any board with its k.

Inside it, the hidden features have the shape (features, cells × games).
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from tttac.agent.networks import Heads
from tttac.agent.networks.cell_features import WINNING_FEATURES, CellFeatures
from tttac.agent.networks.layers import HEAD_GAIN, CellLinear, Linear, NetworkOutput
from tttac.agent.networks.messages import MessageRound
from tttac.game.board import Board


class PerCellTrunk(nn.Module):
    """It gives hidden features for each cell, and a summary of the whole board."""

    def __init__(
        self, board: Board, inputs: int, width: int, rounds: int, scores_cells: bool
    ) -> None:
        super().__init__()
        self.first = CellLinear(inputs, width)
        self.rounds = nn.ModuleList(MessageRound(board, width) for _ in range(rounds))
        self.summary = Linear(width + inputs, width)
        self.scores_cells = scores_cells
        if scores_cells:
            self.second = CellLinear(width, width)
            self.context = Linear(width, width, bias=False)

    def forward(self, features: CellFeatures) -> tuple[Tensor, Tensor]:
        hidden = leaky_relu_(self.first(features.cells))
        for message_round in self.rounds:
            hidden = message_round(hidden, features)
        cells, games = features.free.shape
        # The mean is multiplied by 4, because most cells have features near 0.
        mean = hidden.view(-1, cells, games).sum(1).T * (4 / cells)
        summary = leaky_relu_(self.summary(torch.cat([mean, features.maxima], 1)))
        if self.scores_cells:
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
        self.trunk = PerCellTrunk(board, inputs, width, rounds, scores_cells=True)
        self.actor = CellLinear(width, 1, HEAD_GAIN) if heads.actor else None
        self.critic_trunk = (
            PerCellTrunk(board, inputs, width, rounds, heads.q) if separate else None
        )
        critic_layer = CellLinear if heads.q else Linear
        self.critic = critic_layer(width, 1, HEAD_GAIN)
        self.critic_direct = CellLinear(WINNING_FEATURES, 1, HEAD_GAIN) if heads.q else None
        self.critic_decisive = Linear(width, 1, HEAD_GAIN) if heads.decisive else None

    def forward(self, boards: Tensor) -> NetworkOutput:
        features = self.encoder(boards)
        cells, summary = self.trunk(features)
        critic_cells = cells
        if self.critic_trunk:
            critic_cells, summary = self.critic_trunk(features)
        if self.critic_direct:  # Q has a skip connection from the winning cells.
            q = self.critic(critic_cells) + self.critic_direct(features.cells[:WINNING_FEATURES])
            values = q.view_as(features.free).T
        else:
            values = self.critic(summary).squeeze(1)
        logits = self.actor(cells).view_as(features.free).T if self.actor else values
        if self.critic_decisive:
            decisive_value = self.critic_decisive(summary).squeeze(1)
            return NetworkOutput(logits, values, decisive_value=decisive_value)
        return NetworkOutput(logits, values)
