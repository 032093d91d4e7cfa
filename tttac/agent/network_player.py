"""A player made from a network's weights. Torch is imported only for the first forward pass."""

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


@dataclass
class FrozenNetwork:
    """Weights that no longer learn, and what is known of their network without building it."""

    weights: Mapping[str, NDArray]
    build: Callable[[Board], "nn.Module"]
    symmetric: bool
    size_independent: bool
    has_actor: bool
    has_reflex: bool
    _models: dict[Board, "nn.Module"] = field(default_factory=dict)

    def on(self, board: Board) -> "nn.Module":
        """Return the model for a board. It is built once."""
        if board not in self._models:
            self._models[board] = self.build(board).eval()
        return self._models[board]

    def __getstate__(self) -> dict[str, Any]:
        # Models are not pickled, because another process may not need torch at all.
        return self.__dict__ | {"_models": {}}


def predict_positions(
    model: "nn.Module", board: Board, positions: NDArray, device: str = "cpu"
) -> Prediction:
    """Run a model on NumPy positions: (cells, positions)."""
    import torch

    boards = torch.tensor(positions.T, dtype=torch.float32, device=device)
    return predict_boards(model, boards.reshape(-1, board.rows, board.columns))


def predict_boards(model: "nn.Module", boards: "Tensor") -> Prediction:
    """Run a model on a tensor of boards: (positions, rows, columns)."""
    import torch

    # On a busy machine, so small a forward pass is much slower with several threads than with one.
    threads = torch.get_num_threads()
    if threads > 1:
        torch.set_num_threads(1)
    try:
        with torch.no_grad():
            logits, values, *_ = model(boards)
            is_taken = boards.flatten(1) != 0
            policy = logits.masked_fill(is_taken, -torch.inf).T.softmax(0)
            return Prediction(policy.cpu().numpy(), values.clamp(-1, 1).cpu().numpy())
    finally:
        if threads > 1:
            torch.set_num_threads(threads)


@dataclass(frozen=True, eq=False)
class NetworkPlayer(Player):
    network: FrozenNetwork
    table: TablePlayer | None = None
    """The network's answers on the board that it was trained on, if they were stored."""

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
        # Q-learning is off-policy: it estimates the value of the greedy policy.
        return policy if self.network.has_actor else greedy(policy)

    def by_reflex(self, positions: NDArray) -> NDArray:
        wins, blocks = lines_of(self.board).winning_moves(positions)
        return np.asarray((wins | blocks).any(0) & self.network.has_reflex)

    def _predict(self, positions: NDArray) -> Prediction:
        if self.table and self.is_tabular:
            return self.table.predict(positions)
        return predict_positions(self.network.on(self.board), self.board, positions)

    def predict_all(self, tree: Tree) -> Prediction:
        if self.table and self.is_tabular:
            return self.table.predict_all(tree)
        if self.symmetric and self.board.listable:
            canonical_positions, _, _ = tree.up_to_symmetry
            return expand_symmetries(self.predict(canonical_positions), tree)
        return super().predict_all(tree)


def expand_symmetries(canonical: Prediction, tree: Tree) -> Prediction:
    """Turn a prediction for a tree's canonical positions into one for all of its positions."""
    _, canonical_index, canonical_cells = tree.up_to_symmetry
    flat_index = canonical_cells * canonical.policy.shape[1] + canonical_index
    return Prediction(canonical.policy.take(flat_index), canonical.value[canonical_index])
