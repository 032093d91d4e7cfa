"""An agent on a small board as plain data: its policy and value in every position."""

from dataclasses import dataclass

import numpy as np

from tttac.agent.player import Opinion, Player
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.tree import Tree, index_in_game, whole_game


def positions_in_table(board: Board) -> Tree:
    if not board.listable:
        raise UserError(f"a table holds a board of up to 12 cells, and {board} is larger")
    return whole_game(board)


@dataclass(frozen=True, eq=False)
class TablePlayer(Player):
    """Playing from a table needs neither torch nor the code that filled it."""

    table: Opinion  # in the order of `whole_game`
    critic: bool = True

    @classmethod
    def of(cls, player: Player) -> "TablePlayer":
        board = player.board
        opinion = player.survey(positions_in_table(board))
        table = Opinion(*(np.asarray(x, np.float32) for x in opinion))
        return cls(board, table, player.has_critic, samples=player.samples, gamma=player.gamma)

    @property
    def has_critic(self) -> bool:
        return self.critic

    @property
    def instant(self) -> bool:
        return True

    def _think(self, positions: Host) -> Opinion:
        index = index_in_game(self.board, positions)
        return Opinion(self.table.policy.take(index, 1), self.table.value.take(index))

    def survey(self, tree: Tree) -> Opinion:
        return self.table if tree is whole_game(self.board) else super().survey(tree)
