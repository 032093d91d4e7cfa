"""The shortlist network: a small graph neural network over the most promising cells.

Its cost hardly grows with the size of the board. Inside it, the hidden features have the shape
(features, games × listed).
"""

import torch
from torch import Tensor, nn

from tttac.agent.networks import Heads
from tttac.agent.networks.layers import HEAD_GAIN, CellLinear, Linear, NetworkOutput
from tttac.agent.networks.shortlist_features import Shortlist, shortlist_sizes
from tttac.game.board import Board

MESSAGE_SIZE = 4
UNLISTED_LOGIT = -1e4  # This logit gives a probability of exactly 0.


def activate(x: Tensor) -> Tensor:
    return nn.functional.leaky_relu_(x, 0.2)


class GraphLayer(nn.Module):
    """Each cell gets messages from the cells that share an open line with it, for each kind."""

    def __init__(self, width: int, kinds: int) -> None:
        super().__init__()
        self.send = CellLinear(width, MESSAGE_SIZE * kinds)
        self.receive = CellLinear(MESSAGE_SIZE * kinds, width, gain=0.25)

    def forward(self, hidden: Tensor, links: Tensor) -> Tensor:
        sent = self.send(hidden).view(MESSAGE_SIZE, len(links), -1).transpose(0, 1)
        received = torch.bmm(sent, links).mul_(0.12)  # About eight lines carry each message.
        hidden = hidden + self.receive(received.transpose(0, 1).reshape(-1, hidden.shape[1]))
        mean_square = (hidden * hidden).mean(0)
        return activate(hidden * (mean_square + 1e-3).rsqrt())  # RMS normalisation


class ShortlistTrunk(nn.Module):
    """It gives the hidden features of each listed cell: (width, games, listed)."""

    def __init__(self, board: Board, width: int, rounds: int) -> None:
        super().__init__()
        sizes = shortlist_sizes(board)
        self.first = CellLinear(sizes.features, width)
        self.rounds = nn.ModuleList(GraphLayer(width, sizes.links) for _ in range(rounds))

    def forward(self, listed: Shortlist) -> Tensor:
        hidden = activate(self.first(listed.features))
        for layer in self.rounds:
            hidden = layer(hidden, listed.links)
        return hidden.view(-1, *listed.cells.shape)


class ShortlistNetwork(nn.Module):
    def __init__(
        self,
        encoder: nn.Module,
        board: Board,
        width: int,
        rounds: int,
        heads: Heads,
        separate: bool,
    ) -> None:
        """`encoder` is a `ShortlistEncoder`."""
        super().__init__()
        self.encoder = encoder
        self.trunk = ShortlistTrunk(board, width, rounds)
        self.second = CellLinear(width, width)
        self.context = CellLinear(width, width, gain=0.5)
        self.actor = CellLinear(width, 1, HEAD_GAIN)
        self.critic_trunk = ShortlistTrunk(board, width, rounds) if separate else None
        self.critic_summary = CellLinear(2 * width + shortlist_sizes(board).totals, width)
        self.critic = Linear(width, 1, HEAD_GAIN)
        self.critic_decisive = Linear(width, 1, HEAD_GAIN) if heads.decisive else None

    def forward(self, boards: Tensor) -> NetworkOutput:
        listed = self.encoder(boards)
        cells = self.trunk(listed)
        maxima = cells.max(2).values  # max pooling over the cells

        moves = self.second(cells.flatten(1)).view_as(cells) + self.context(maxima)[..., None]
        scores = self.actor(activate(moves).flatten(1)).view_as(listed.used)
        scores = scores.masked_fill(~listed.used, UNLISTED_LOGIT)
        logits = torch.full_like(boards.flatten(1), UNLISTED_LOGIT).scatter_(
            1, listed.cells, scores
        )

        if self.critic_trunk:
            cells = self.critic_trunk(listed)
            maxima = cells.max(2).values
        pooled = torch.cat([maxima, cells.mean(2), listed.totals])
        summary = activate(self.critic_summary(pooled)).T
        values = self.critic(summary).squeeze(1)
        if self.critic_decisive:
            decisive_value = self.critic_decisive(summary).squeeze(1)
            return NetworkOutput(logits, values, decisive_value=decisive_value)
        return NetworkOutput(logits, values)
