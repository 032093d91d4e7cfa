"""Keys that more than one screen has."""

from textual.binding import Binding

from tttac.game.board import Board


def key(keys: str, action: str, label: str, help: str, display: str | None = None) -> Binding:
    """A key in the footer. `help` goes to its tooltip, the help screen and the command palette."""
    return Binding(keys, action, label, tooltip=help, key_display=display)


def extra(keys: str, action: str, help: str) -> Binding:
    """A key that the footer has no room for."""
    return Binding(keys, action, show=False, tooltip=help)


DIGITS = [Binding(str(digit), f"digit({digit})", show=False) for digit in range(1, 10)]
ARROWS = [
    Binding(name, f"aim({down}, {right})", show=False)
    for name, down, right in (("up", -1, 0), ("down", 1, 0), ("left", 0, -1), ("right", 0, 1))
]


def cell_of_digit(digit: int, board: Board, numpad: bool) -> int | None:
    """None on a board whose cells have coordinates for names."""
    return {board.cell_name(cell, numpad): cell for cell in range(9)}.get(str(digit))


def plays_by_digits(board: Board) -> bool:
    """Whether keys 1–9 name the cells. Other boards need a cursor, and coordinates."""
    return board.classic


def centre(board: Board) -> int:
    return board.rows // 2 * board.columns + board.columns // 2


def moved(cursor: int | None, down: int, right: int, board: Board) -> int:
    """A hidden cursor starts from the centre."""
    row, column = divmod(centre(board) if cursor is None else cursor, board.columns)
    row, column = (
        min(max(row + down, 0), board.rows - 1),
        min(max(column + right, 0), board.columns - 1),
    )
    return row * board.columns + column
