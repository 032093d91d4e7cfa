"""An agent on a small board as plain data: its policy and value in every position."""

from dataclasses import dataclass

import numpy as np

from tttac.agent.player import Opinion, Player
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.tree import Tree, index_in_game, whole_game


@dataclass(frozen=True, eq=False)
class TablePlayer(Player):
    """Playing from a table needs neither torch nor the code that filled it."""

    table: Opinion  # in the order of `whole_game`
    critic: bool = True

    @classmethod
    def of(cls, player: Player) -> "TablePlayer":
        board = player.board
        if not board.listable:
            raise UserError(f"a table holds a board of up to 12 cells, and {board} is larger")
        table = Opinion(*(np.asarray(x, np.float32) for x in player.survey(whole_game(board))))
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
