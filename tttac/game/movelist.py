"""Moves as text: `h8 i9 g7`, the keys `5 1 9` on 3×3, or a list of indexes, `[4, 0, 8]`."""

import re
from collections.abc import Sequence

from tttac.errors import UserError, quoted
from tttac.game.board import COLUMN_LETTERS, Board
from tttac.game.written import LONGEST_TEXT

_PUNCTUATION = re.compile(r"""[\s,;\ufeff'"“”‘’()\[\]–—-]+""")
_MOVE_NUMBER = re.compile(r"(?<![a-z0-9])[0-9]{1,3}[.):](?=\s*[a-z])")
_NAME = re.compile(r"([a-z])([0-9]{1,2})")
_NAMES = re.compile(r"(?: ?[a-z][1-9][0-9]?)+\.?")
_KEYS = re.compile(r"[1-9](?:[\s,]*[1-9]){0,11}")
_INDEXES = re.compile(r"\[ *[0-9]{1,3}(?:[, ]+[0-9]{1,3})* *\]")


def _names(text: str) -> list[tuple[str, str]]:
    tidy = _PUNCTUATION.sub(" ", _MOVE_NUMBER.sub(" ", text.lower())).strip()
    names = _NAME.findall(tidy) if _NAMES.fullmatch(tidy) else []
    # A grid that shows the keys of its free cells, as in `X23 O56 789`, is no list of moves.
    return [] if names and names[0][0] == "x" else names


def _numbers(text: str) -> list[int]:
    """Cells given by number. A whole board in numbers is longer, and repeats 0, 1 and 2."""
    text = text.strip("\ufeff \t\r\n")
    if _INDEXES.fullmatch(text):
        numbers = [int(number) for number in re.findall("[0-9]+", text)]
        return numbers if max(numbers) > 2 or len(set(numbers)) == len(numbers) else []
    keys = [int(key) - 1 for key in re.findall("[1-9]", text)] if _KEYS.fullmatch(text) else []
    return keys if len(keys) < 9 or max(keys) > 1 else []


def is_move_list(text: str) -> bool:
    if "/" in text or len(text) > LONGEST_TEXT:
        return False
    return bool(_names(text) or _numbers(text))


def read_moves(text: str, board: Board) -> list[int]:
    """The cells that a list names, whether or not they make a game."""
    if names := _names(text):
        return [_cell(letter, int(row), board) for letter, row in names]
    if not (cells := _numbers(text)):
        raise UserError(f"{quoted(text)} is not a list of moves, such as h8 i9 g7")
    if "[" not in text and not board.cell_name(0).isdigit():
        raise UserError(f"digits name cells only on 3x3: on {board}, write moves as in b2 c3")
    if max(cells) >= board.cells:
        raise UserError(f"cell {max(cells)} is not on board {board}: name the board")
    return cells


def _cell(letter: str, row: int, board: Board) -> int:
    column = COLUMN_LETTERS.find(letter)
    if not (0 <= column < board.columns and row <= board.rows):
        raise UserError(
            f"{letter}{row} is not on board {board}: name the board, as in --board 15x15"
        )
    return (row - 1) * board.columns + column


def spell_moves(cells: Sequence[int], board: Board) -> str:
    return " ".join(board.cell_name(cell) for cell in cells)
