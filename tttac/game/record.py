"""One game, with its moves, that can be wound back and forth."""

import numpy as np

from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.notation import mover
from tttac.game.rules import rules_of


class Record:
    """`positions[i]` is the board before `moves[i]`; `ply` moves are on the board now."""

    def __init__(self, board: Board, start: Host | None = None) -> None:
        self.board, self._rules = board, rules_of(board)
        self.positions: list[Host] = [self._rules.empty[:, 0] if start is None else start]
        self.moves: list[int] = []
        self.ply = 0

    @property
    def position(self) -> Host:
        return self.positions[self.ply]

    @property
    def mover(self) -> str:
        return mover(self.position)

    @property
    def over(self) -> bool:
        return bool(self._rules.result(self.position[:, None])[1][0])

    @property
    def winning_cells(self) -> set[int]:
        filled = self._rules.completed_lines(self.position[:, None])[:, 0]
        return set(self._rules.lines[:, filled].ravel().tolist())

    @property
    def winner(self) -> str | None:
        return mover(self.positions[self.ply - 1]) if self.winning_cells else None

    def play(self, cell: int) -> None:
        """Make a move here. Moves that had been undone are dropped."""
        if self.over:
            raise UserError("the game is over")
        if self.position[cell]:
            raise UserError("that cell is taken")
        after = self._rules.play(self.position[:, None], np.array([cell]))[0][:, 0]
        self.positions[self.ply + 1 :], self.moves[self.ply :] = [after], [cell]
        self.ply += 1

    def advance(self, cell: int) -> bool:
        """Play a move only if it is legal and leaves the game unfinished."""
        if self.position[cell]:
            return False
        self.play(cell)
        if finished := self.over:
            self.go_to(self.ply - 1)
        return not finished

    def backed_up(self) -> "Record":
        """One move earlier; from its start, the empty board."""
        if not self.ply:
            return Record(self.board)
        self.go_to(self.ply - 1)
        return self

    def go_to(self, ply: int) -> None:
        self.ply = min(max(ply, 0), len(self.moves))
