"""Moves that are typed or pasted, such as `h8`."""

import re

from textual.binding import Binding

from tttac.game.board import COLUMN_LETTERS, Board
from tttac.support.errors import UserError
from tttac.ui.dialogs.base import Field
from tttac.ui.keys import cell_of_digit, centre, plays_by_digits
from tttac.ui.pane import Pane

_COORDINATES = re.compile(r"([a-z])\s*([0-9]{1,3})")
_DIGIT = re.compile(r"[1-9]")


def is_one_move(text: str) -> bool:
    """Whether a text is meant as a single move, even one that is not on the board."""
    text = text.strip().lower()
    return bool(_COORDINATES.fullmatch(text) or _DIGIT.fullmatch(text))


def parse_move(text: str, board: Board, numpad: bool) -> int:
    """Return the cell that a text names."""
    text = text.strip().lower()
    if _DIGIT.fullmatch(text):
        cell = cell_of_digit(int(text), board, numpad)
        if cell is not None:
            return cell

    match = _COORDINATES.fullmatch(text)
    if not match and plays_by_digits(board):
        raise UserError("type a digit from 1 to 9")
    if not match:
        raise UserError(f"type a letter and a number, such as {board.cell_name(centre(board))}")
    row = int(match[2]) - 1
    column = COLUMN_LETTERS.find(match[1])
    if not board.contains(row, column):
        last = f"{COLUMN_LETTERS[board.columns - 1]}{board.rows}"
        raise UserError(f"there is no {match[1]}{match[2]}: the board runs from a1 to {last}")
    return board.cell_at(row, column)


class MoveField(Field):
    """The line in which a move is typed. It is shown only while it has the focus."""

    BINDINGS = [Binding("escape", "close", "Cancel")]

    def __init__(self) -> None:
        super().__init__(placeholder="type a move, then Enter")
        self.select_on_focus = False  # Otherwise, the row's digit would replace the letter.

    def open(self, text: str) -> None:
        self.display = True
        self.value = text
        self.cursor_position = len(text)
        self.screen.set_focus(self)

    def action_close(self) -> None:
        self.screen.set_focus(self.query_ancestor(Pane))
        self.display = False

    def on_blur(self) -> None:
        if self.screen.focused is not self:  # Typing ahead may have opened it again already.
            self.display = False
