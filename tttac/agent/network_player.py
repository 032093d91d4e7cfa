"""A player made from a network's weights. Torch loads when it first has to think."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tttac.agent.player import Player, Prediction, greedy
from tttac.agent.table import TablePlayer
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.tree import Tree

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(frozen=True)
class FrozenNetwork:
    """Weights, and what is known of their network without building it."""

    weights: Mapping[str, NDArray]
    build: Callable[[Board], "nn.Module"]
    symmetric: bool
    size_independent: bool
    has_actor: bool
    has_reflex: bool
    _built: dict[Board, "nn.Module"] = field(default_factory=dict)

    def on(self, board: Board) -> "nn.Module":
        if board not in self._built:
            self._built[board] = self.build(board).eval()
        return self._built[board]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_built": {}}  # another process builds its own


def predict_positions(
    model: "nn.Module", board: Board, positions: NDArray, device: str = "cpu"
) -> Prediction:
    import torch

    boards = torch.tensor(positions.T, dtype=torch.float32, device=device)
    return predict_boards(model, boards.reshape(-1, board.rows, board.columns))


def predict_boards(model: "nn.Module", boards: "Tensor") -> Prediction:
    import torch

    threads = torch.get_num_threads()
    if threads > 1:  # for so little work, a second thread only waits for a busy core
        torch.set_num_threads(1)
    try:
        with torch.no_grad():
            logits, values, *_ = model(boards)
            policy = logits.masked_fill(boards.flatten(1) != 0, -torch.inf).T.softmax(0)
            return Prediction(policy.cpu().numpy(), values.clamp(-1, 1).cpu().numpy())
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
    def weights(self) -> Mapping[str, NDArray]:
        return self.network.weights

    @property
    def has_critic(self) -> bool:
        return True

    @property
    def symmetric(self) -> bool:
        return self.network.symmetric

    @property
    def size_independent(self) -> bool:
        return self.network.size_independent

    @property
    def is_tabular(self) -> bool:
        return self.table is not None and self.table.board == self.board

    def valued(self, policy: NDArray) -> NDArray:
        return policy if self.network.has_actor else greedy(policy)  # Q is off-policy

    def by_reflex(self, positions: NDArray) -> NDArray:
        wins, dangers = lines_of(self.board).winning_moves(positions)
        return np.asarray((wins | dangers).any(0) & self.network.has_reflex)

    def _predict(self, positions: NDArray) -> Prediction:
        if self.table and self.is_tabular:
            return self._reshaped(self.table.predict(positions))
        return self._reshaped(predict_positions(self.network.on(self.board), self.board, positions))

    def _reshaped(self, prediction: Prediction) -> Prediction:
        if not self.cutoff and self.temperature == 1:
            return prediction
        policy = (prediction.policy / prediction.policy.max(0)) ** (1 / self.temperature)
        policy *= policy >= self.cutoff
        return Prediction(policy / policy.sum(0), prediction.value)

    def predict_all(self, tree: Tree) -> Prediction:
        if self.table and self.is_tabular:
            return self._reshaped(self.table.predict_all(tree))
        if not (self.symmetric and self.board.listable):
            return super().predict_all(tree)
        return expand_symmetries(self.predict(tree.up_to_symmetry[0]), tree)


def expand_symmetries(standard: Prediction, tree: Tree) -> Prediction:
    """An opinion of every position in a tree, from one of its standard positions."""
    _, which, slots = tree.up_to_symmetry
    entries = slots * standard.policy.shape[1] + which
    return Prediction(standard.policy.take(entries), standard.value[which])
