"""A player made from a network's weights. Torch loads when it first has to think."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tttac.agent.player import Opinion, Player, greedy
from tttac.agent.table import TablePlayer
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.tree import Tree

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(frozen=True)
class FrozenNetwork:
    """Weights, and what is known of their network without building it."""

    weights: Mapping[str, Host]
    build: Callable[[Board], "nn.Module"]
    symmetric: bool
    travels: bool
    has_actor: bool
    has_reflex: bool
    _built: dict[Board, "nn.Module"] = field(default_factory=dict)

    def on(self, board: Board) -> "nn.Module":
        if board not in self._built:
            self._built[board] = self.build(board).eval()
        return self._built[board]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_built": {}}  # another process builds its own


def opinion_of(model: "nn.Module", board: Board, positions: Host, device: str = "cpu") -> Opinion:
    import torch

    boards = torch.tensor(positions.T, dtype=torch.float32, device=device)
    return opinion_of_boards(model, boards.reshape(-1, board.rows, board.columns))


def opinion_of_boards(model: "nn.Module", boards: "Tensor") -> Opinion:
    import torch

    threads = torch.get_num_threads()
    if threads > 1:  # for so little work, a second thread only waits for a busy core
        torch.set_num_threads(1)
    try:
        with torch.no_grad():
            logits, values, *_ = model(boards)
            policy = logits.masked_fill(boards.flatten(1) != 0, -torch.inf).T.softmax(0)
            return Opinion(policy.cpu().numpy(), values.clamp(-1, 1).cpu().numpy())
    finally:
        if threads > 1:
            torch.set_num_threads(threads)


@dataclass(frozen=True, eq=False)
class NetworkPlayer(Player):
    """A level reshapes the policy with `temperature` and `cutoff`."""

    network: FrozenNetwork
    table: TablePlayer | None = None
    """The network's answers on the board that it learned, where they were kept."""
    temperature: float = 1.0
    cutoff: float = 0.0
    """Moves less likely than this share of the likeliest are never played."""

    @property
    def weights(self) -> Mapping[str, Host]:
        return self.network.weights

    @property
    def has_critic(self) -> bool:
        return True

    @property
    def symmetric(self) -> bool:
        return self.network.symmetric

    @property
    def travels(self) -> bool:
        return self.network.travels

    @property
    def instant(self) -> bool:
        return self.table is not None and self.table.board == self.board

    def valued(self, policy: Host) -> Host:
        return policy if self.network.has_actor else greedy(policy)  # Q is off-policy

    def by_reflex(self, positions: Host) -> Host:
        wins, dangers = lines_of(self.board).finishing_cells(positions)
        return np.asarray((wins | dangers).any(0) & self.network.has_reflex)

    def _think(self, positions: Host) -> Opinion:
        if self.table and self.instant:
            return self._reshaped(self.table.think(positions))
        return self._reshaped(opinion_of(self.network.on(self.board), self.board, positions))

    def _reshaped(self, opinion: Opinion) -> Opinion:
        if not self.cutoff and self.temperature == 1:
            return opinion
        policy = (opinion.policy / opinion.policy.max(0)) ** (1 / self.temperature)
        policy *= policy >= self.cutoff
        return Opinion(policy / policy.sum(0), opinion.value)

    def survey(self, tree: Tree) -> Opinion:
        if self.table and self.instant:
            return self._reshaped(self.table.survey(tree))
        if not (self.symmetric and self.board.listable):
            return super().survey(tree)
        return unfolded(self.think(tree.up_to_symmetry[0]), tree)


def unfolded(standard: Opinion, tree: Tree) -> Opinion:
    """An opinion of every position in a tree, from one of its standard positions."""
    _, which, slots = tree.up_to_symmetry
    entries = slots * standard.policy.shape[1] + which
    return Opinion(standard.policy.take(entries), standard.value[which])
