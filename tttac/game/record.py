"""One game, with its moves, that can be wound back and forth."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move


def mover(position: Host) -> str:
    return "X" if x_to_move(position) else "O"


class Record:
    """`positions[i]` is the board before `moves[i]`; `ply` moves are on the board now."""

    def __init__(self, board: Board, start: Host | None = None) -> None:
        self.board, self._rules = board, rules_of(board)
        self.positions: list[Host] = [self._rules.empty[:, 0] if start is None else start]
        self.moves: list[int] = []
        self.ply = 0

    @classmethod
    def of(cls, board: Board, cells: Iterable[int], start: Host | None = None) -> "Record":
        """The game that these moves make, wound to its end."""
        record = cls(board, start)
        for number, cell in enumerate(cells, 1):
            try:
                record.play(cell)
            except UserError as error:
                won = f": {record.winner} has {board.k} in a row" if record.winner else ""
                raise UserError(f"move {number}, {board.cell_name(cell)}: {error}{won}") from None
        return record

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


class Game(NamedTuple):
    """A record as a file holds it."""

    record: Record
    x: str = ""  # the players' names
    o: str = ""
    date: str = ""  # as in 2027-01-31
