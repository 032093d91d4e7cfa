"""The shortlist network: a small graph network over the few cells that are worth a look.

Its work hardly grows with the board. Inside, what is known of the listed cells has the shape
(features, games × listed).
"""

import torch
from torch import Tensor, nn

from tttac.agent.networks import Heads
from tttac.agent.networks.layers import HEAD_GAIN, CellLinear, Linear, NetworkOutput
from tttac.agent.networks.shortlist_features import Shortlist, shortlist_sizes
from tttac.game.board import Board

MESSAGE = 4  # numbers in a message
UNLISTED = -1e4  # a logit whose probability is exactly 0


def activate(x: Tensor) -> Tensor:
    return nn.functional.leaky_relu_(x, 0.2)


class Exchange(nn.Module):
    """Each cell hears from the cells that share an open line with it, by the line's kind."""

    def __init__(self, width: int, kinds: int) -> None:
        super().__init__()
        self.send = CellLinear(width, MESSAGE * kinds)
        self.receive = CellLinear(MESSAGE * kinds, width, gain=0.25)  # a cell trusts itself first

    def forward(self, hidden: Tensor, links: Tensor) -> Tensor:
        sent = self.send(hidden).view(MESSAGE, len(links), -1).transpose(0, 1)
        heard = torch.bmm(sent, links).mul_(0.12)  # about eight lines carry each message
        hidden = hidden + self.receive(heard.transpose(0, 1).reshape(-1, hidden.shape[1]))
        return activate(hidden * ((hidden * hidden).mean(0) + 1e-3).rsqrt())  # RMS normalisation


class ShortlistTrunk(nn.Module):
    """Describes each listed cell: (width, games, listed)."""

    def __init__(self, board: Board, width: int, rounds: int) -> None:
        super().__init__()
        sizes = shortlist_sizes(board)
        self.first = CellLinear(sizes.features, width)
        self.rounds = nn.ModuleList(Exchange(width, sizes.links) for _ in range(rounds))

    def forward(self, listed: Shortlist) -> Tensor:
        hidden = activate(self.first(listed.features))
        for exchange in self.rounds:
            hidden = exchange(hidden, listed.links)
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
        peaks = cells.max(2).values  # the most that any cell has of each feature

        moves = self.second(cells.flatten(1)).view_as(cells) + self.context(peaks)[..., None]
        rated = self.actor(activate(moves).flatten(1)).view_as(listed.used)
        rated = rated.masked_fill(~listed.used, UNLISTED)
        logits = torch.full_like(boards.flatten(1), UNLISTED).scatter_(1, listed.cells, rated)

        if self.critic_trunk:
            cells = self.critic_trunk(listed)
            peaks = cells.max(2).values
        summary = activate(self.critic_summary(torch.cat([peaks, cells.mean(2), listed.totals]))).T
        values = self.critic(summary).squeeze(1)
        if self.critic_decisive:
            decisive_value = self.critic_decisive(summary).squeeze(1)
            return NetworkOutput(logits, values, decisive_value=decisive_value)
        return NetworkOutput(logits, values)
