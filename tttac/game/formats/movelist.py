"""Lists of moves as text.

A list holds cell names (`h8 i9 g7`), the keys of a 3×3 board (`5 1 9`), cell indexes
(`[4, 0, 8]`), or the offsets from the centre that Gomocup's openings use (`0,0, 1,-1`).
"""

import re
from collections.abc import Sequence

from tttac.game.board import COLUMN_LETTERS, Board
from tttac.game.formats.grids import MAX_POSITION_LENGTH
from tttac.support.errors import UserError, quoted

_PUNCTUATION = re.compile(r"""[\s,;\ufeff'"“”‘’()\[\]–—-]+""")
_MOVE_NUMBER = re.compile(r"(?<![a-z0-9])[0-9]{1,3}[.):](?=\s*[a-z])")
_NAME = re.compile(r"([a-z])([0-9]{1,2})")
_NAMES = re.compile(r"(?: ?[a-z][1-9][0-9]?)+\.?")
_KEYS = re.compile(r"[1-9](?:[\s,]*[1-9]){0,11}")
_INDEXES = re.compile(r"\[ *[0-9]{1,3}(?:[, ]+[0-9]{1,3})* *\]")
_OFFSET = re.compile(r"(-?[0-9]{1,2}),(-?[0-9]{1,2})")
_OFFSETS = re.compile(rf"{_OFFSET.pattern}(?:,[ \t]+{_OFFSET.pattern})+,?")
_BLANKS = "\ufeff \t\r\n"


def is_move_list(text: str) -> bool:
    if "/" in text or len(text) > MAX_POSITION_LENGTH:
        return False
    return bool(_names(text) or _numbers(text) or _offsets(text))


def is_opening(text: str) -> bool:
    """Whether a text is a line of a Gomocup openings file."""
    return bool(_offsets(text))


def read_moves(text: str, board: Board) -> list[int]:
    """Return the cells in a list of moves. This does not check that they make a legal game."""
    names = _names(text)
    if names:
        return [_named_cell(letter, int(row), board) for letter, row in names]

    cells = _numbers(text)
    offsets = _offsets(text)
    # `5,1, 9,3` fits both forms. On 3×3 it can only be keys, and elsewhere only offsets.
    if offsets and not (cells and board.classic):
        return [_offset_cell(x, y, board) for x, y in offsets]

    if not cells:
        raise UserError(f"{quoted(text)} is not a list of moves, such as h8 i9 g7")
    if "[" not in text and not board.classic:
        raise UserError(f"digits name cells only on 3x3: on {board}, write moves as in b2 c3")
    if max(cells) >= board.cells:
        raise UserError(f"cell {max(cells)} is not on board {board}: name the board")
    return cells


def format_moves(cells: Sequence[int], board: Board) -> str:
    return " ".join(board.cell_name(cell) for cell in cells)


def _names(text: str) -> list[tuple[str, str]]:
    """Return each move's column letter and row number, or nothing if the text has another form."""
    text = _MOVE_NUMBER.sub(" ", text.lower())
    text = _PUNCTUATION.sub(" ", text).strip()
    # A grid that shows the keys of its free cells, as in `X23 O56 789`, is not a list of moves.
    if text.startswith("x") or not _NAMES.fullmatch(text):
        return []
    return _NAME.findall(text)


def _numbers(text: str) -> list[int]:
    """Return the cells of a list of indexes or keys, or nothing if the text has another form.

    A whole position can also be written in numbers. It differs in that it repeats 0, 1 and 2.
    """
    text = text.strip(_BLANKS)
    if _INDEXES.fullmatch(text):
        cells = [int(index) for index in re.findall("[0-9]+", text)]
        is_position = max(cells) <= 2 and len(set(cells)) < len(cells)
    elif _KEYS.fullmatch(text):
        cells = [int(key) - 1 for key in re.findall("[1-9]", text)]
        is_position = len(cells) >= 9 and max(cells) <= 1
    else:
        return []
    return [] if is_position else cells


def _offsets(text: str) -> list[tuple[int, int]]:
    """Return the x and y of each move in an opening, or nothing if the text has another form."""
    text = text.strip(_BLANKS)
    if not _OFFSETS.fullmatch(text):
        return []
    offsets = [(int(x), int(y)) for x, y in _OFFSET.findall(text)]
    only_cell_values = all(-1 <= x <= 2 and -1 <= y <= 2 for x, y in offsets)
    is_position = only_cell_values and len(offsets) >= 5 and len(set(offsets)) < len(offsets)
    return [] if is_position else offsets


def _named_cell(letter: str, row: int, board: Board) -> int:
    column = COLUMN_LETTERS.find(letter)
    if not board.contains(row - 1, column):
        raise UserError(
            f"{letter}{row} is not on board {board}: name the board, as in --board 15x15"
        )
    return board.cell_at(row - 1, column)


def _offset_cell(x: int, y: int, board: Board) -> int:
    column = board.columns // 2 + x
    row = board.rows // 2 + y
    if not board.contains(row, column):
        raise UserError(
            f"the opening move {x},{y}, counted from the centre, is not on board {board}: "
            "name the board, as in --board 15x15"
        )
    return board.cell_at(row, column)
