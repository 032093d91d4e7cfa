"""The moves of one game, with undo and redo."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move
from tttac.support.errors import UserError


def mover(position: NDArray) -> str:
    return "X" if x_to_move(position) else "O"


class Record:
    """A game's moves, and the positions that they lead through.

    `positions[i]` is the position before `moves[i]`. `ply` is the number of moves that are on the
    board now; after an undo it is less than `len(moves)`.
    """

    def __init__(self, board: Board, start: NDArray | None = None) -> None:
        self.board = board
        self._rules = rules_of(board)
        self.positions: list[NDArray] = [self._rules.empty[:, 0] if start is None else start]
        self.moves: list[int] = []
        self.ply = 0

    @classmethod
    def of(cls, board: Board, cells: Iterable[int], start: NDArray | None = None) -> "Record":
        """Play these moves from `start`, or from the empty board, and return the record."""
        record = cls(board, start)
        for number, cell in enumerate(cells, 1):
            try:
                record.play(cell)
            except UserError as error:
                message = f"move {number}, {board.cell_name(cell)}: {error}"
                if record.winner:
                    message += f": {record.winner} has {board.k} in a row"
                raise UserError(message) from None
        return record

    @property
    def position(self) -> NDArray:
        return self.positions[self.ply]

    @property
    def mover(self) -> str:
        return mover(self.position)

    @property
    def over(self) -> bool:
        _, over = self._rules.result(self.position[:, None])
        return bool(over[0])

    @property
    def winning_cells(self) -> set[int]:
        filled = self._rules.completed_lines(self.position[:, None])[:, 0]
        return set(self._rules.lines[:, filled].ravel().tolist())

    @property
    def winner(self) -> str | None:
        if not self.winning_cells:
            return None
        return mover(self.positions[self.ply - 1])

    def play(self, cell: int) -> None:
        """Make a move in the current position. Any moves that were undone are discarded."""
        if self.over:
            raise UserError("the game is over")
        if self.position[cell]:
            raise UserError("that cell is taken")
        after, _, _ = self._rules.play(self.position[:, None], np.array([cell]))
        self.positions[self.ply + 1 :] = [after[:, 0]]
        self.moves[self.ply :] = [cell]
        self.ply += 1

    def advance(self, cell: int) -> bool:
        """Play a move if it is legal and does not end the game. Return whether it was played."""
        if self.position[cell]:
            return False
        self.play(cell)
        if self.over:
            self.go_to(self.ply - 1)
            return False
        return True

    def undone(self) -> "Record":
        """Undo a move and return this record. With no move to undo, return an empty one."""
        if self.ply == 0:
            return Record(self.board)
        self.go_to(self.ply - 1)
        return self

    def go_to(self, ply: int) -> None:
        """Undo or redo moves until `ply` of them are on the board, or there are no more."""
        self.ply = min(max(ply, 0), len(self.moves))


class Game(NamedTuple):
    """A record together with the details that a file stores."""

    record: Record
    x: str = ""  # the name of the player of X
    o: str = ""  # the name of the player of O
    date: str = ""  # such as 2027-01-31
