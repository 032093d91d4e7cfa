"""An agent on a small board as plain data: its policy and value in every position."""

from dataclasses import dataclass

import numpy as np

from tttac.agent.player import Player, Prediction
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.tree import Tree, game_tree, index_in_game
from tttac.support.errors import UserError


def positions_in_table(board: Board) -> Tree:
    if not board.listable:
        raise UserError(f"a table holds a board of up to 12 cells, and {board} is larger")
    return game_tree(board)


@dataclass(frozen=True, eq=False)
class TablePlayer(Player):
    """Playing from a table needs neither torch nor the code that filled it."""

    table: Prediction  # in the order of `whole_game`
    critic: bool = True

    @classmethod
    def of(cls, player: Player) -> "TablePlayer":
        board = player.board
        prediction = player.predict_all(positions_in_table(board))
        table = Prediction(*(np.asarray(x, np.float32) for x in prediction))
        return cls(board, table, player.has_critic, samples=player.samples, gamma=player.gamma)

    @property
    def has_critic(self) -> bool:
        return self.critic

    @property
    def is_tabular(self) -> bool:
        return True

    def _predict(self, positions: NDArray) -> Prediction:
        index = index_in_game(self.board, positions)
        return Prediction(self.table.policy.take(index, 1), self.table.value.take(index))

    def predict_all(self, tree: Tree) -> Prediction:
        return self.table if tree is game_tree(self.board) else super().predict_all(tree)
