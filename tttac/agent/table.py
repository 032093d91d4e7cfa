"""An agent on a small board as plain data: its policy and its value in every position."""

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
    """Looks its answers up, so it needs neither torch nor the code that filled the table."""

    table: Prediction  # in the order of the positions of `game_tree`
    critic: bool = True  # whether the values come from a critic

    @classmethod
    def of(cls, player: Player) -> "TablePlayer":
        """Ask a player about every position, and keep its answers."""
        board = player.board
        policy, value = player.predict_all(positions_in_table(board))
        table = Prediction(np.asarray(policy, np.float32), np.asarray(value, np.float32))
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
        if tree is game_tree(self.board):
            return self.table
        return super().predict_all(tree)
