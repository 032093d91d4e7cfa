"""Key bindings, and the keys that pick a cell on a board."""

from textual.binding import Binding
from textual.geometry import clamp

from tttac.game.board import Board


def key(keys: str, action: str, label: str, help: str, display: str | None = None) -> Binding:
    """A key in the footer. `help` goes to its tooltip, the help screen and the command palette."""
    return Binding(keys, action, label, tooltip=help, key_display=display)


def extra(keys: str, action: str, help: str) -> Binding:
    """A key that the footer has no room for."""
    return Binding(keys, action, show=False, tooltip=help)


DIGITS = [Binding(str(digit), f"digit({digit})", show=False) for digit in range(1, 10)]
ARROWS = [
    Binding("up", "aim(-1, 0)", show=False),
    Binding("down", "aim(1, 0)", show=False),
    Binding("left", "aim(0, -1)", show=False),
    Binding("right", "aim(0, 1)", show=False),
]


def cell_of_digit(digit: int, board: Board, numpad: bool) -> int | None:
    """The cell that the digit names, or None on a board whose cells are named by coordinates."""
    for cell in range(9):
        if board.cell_name(cell, numpad) == str(digit):
            return cell
    return None


def plays_by_digits(board: Board) -> bool:
    """Whether keys 1–9 name the cells. Other boards need a cursor, and coordinates."""
    return board.classic


def centre(board: Board) -> int:
    return board.rows // 2 * board.columns + board.columns // 2


def moved(cursor: int | None, down: int, right: int, board: Board) -> int:
    """The cursor's cell after an arrow key. A hidden cursor starts from the centre."""
    if cursor is None:
        cursor = centre(board)
    row, column = divmod(cursor, board.columns)
    row = clamp(row + down, 0, board.rows - 1)
    column = clamp(column + right, 0, board.columns - 1)
    return row * board.columns + column
