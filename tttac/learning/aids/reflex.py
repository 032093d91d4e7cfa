"""The reflex: if some line lacks only one stone, two weights replace the whole policy.

This is knowledge of how to play. The two weights are learned. As soon as both are above zero, the
agent takes every win and blocks every single threat, whatever the actor's logits are.
"""

import torch
from torch import Tensor, nn

from tttac.agent.networks.cell_features import counter_for
from tttac.agent.networks.layers import HEAD_GAIN, NetworkOutput, Wrapper, positions_for_counting
from tttac.game.board import Board

GAIN = 8.0  # With this factor, two weights change the logits as fast as a whole network does.


class WinningMoves(nn.Module):
    """The cells that would win for the player to move, and those that would win for either player.

    If the second plane were only for the other player, the weight of a win would have to grow above
    the weight of a block. Drawn games seldom teach that.
    """

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board

    def forward(self, boards: Tensor) -> tuple[Tensor, Tensor]:
        """The two planes, (2, cells, games), and whether each game has such a cell."""
        lines = counter_for(self.board, boards.device).lines
        wins, threats = lines.winning_moves(positions_for_counting(boards))
        either = wins | threats
        planes = torch.stack([torch.as_tensor(wins), torch.as_tensor(either)])
        return GAIN * planes, torch.as_tensor(either.any(0))


class Reflex(Wrapper):
    def __init__(self, network: nn.Module, winning_moves: nn.Module) -> None:
        super().__init__(network)
        self.winning_moves = winning_moves
        self.reflex = nn.Parameter(torch.zeros(2))

    def draw_weights(self, generator: torch.Generator) -> None:
        nn.init.normal_(self.reflex, std=HEAD_GAIN / 2**0.5, generator=generator)

    def forward(self, boards: Tensor) -> NetworkOutput:
        output: NetworkOutput = self.wrapped(boards)
        planes, is_urgent = self.winning_moves(boards)
        reflex_logits = (self.reflex.unsqueeze(0) @ planes.flatten(1)).view_as(planes[0]).T
        logits = torch.where(is_urgent.unsqueeze(1), reflex_logits, output.logits)
        return output._replace(logits=logits)
