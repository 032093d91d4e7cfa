"""Reading and writing positions. tttac writes rows joined by `/`, as in `XO./.X./...`.

In this module, `stones` are +1 for X and −1 for O, while `positions` are +1 for the mover.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import SIDES, Board
from tttac.game.formats.grids import MAX_POSITION_LENGTH as MAX_POSITION_LENGTH
from tttac.game.formats.grids import as_text, read_rows, to_lists
from tttac.game.formats.movelist import is_move_list, read_moves
from tttac.game.record import Record
from tttac.game.rules import rules_of, x_to_move
from tttac.support.errors import UserError, quoted

_STONE_BY_ASCII_CODE = np.zeros(128, np.int8)
_STONE_BY_ASCII_CODE[ord("X")] = 1
_STONE_BY_ASCII_CODE[ord("O")] = -1


def parse_position(written: object, board: Board) -> NDArray:
    """Read one unfinished position from text, a list or an array: (cells,)."""
    positions, errors = read_positions([as_text(written)], board)
    if errors:
        raise errors[0]
    return positions[:, 0]


def read_positions(texts: Sequence[str], board: Board) -> tuple[NDArray, dict[int, UserError]]:
    """Return the valid positions as one batch, and an error for the index of each invalid one."""
    marks: dict[int, str] = {}
    problems: dict[int, str] = {}
    for index, text in enumerate(texts):
        try:
            marks[index] = _read_marks(text, board)
        except UserError as error:
            problems[index] = str(error)

    stones = _marks_to_stones("".join(marks.values())).reshape(-1, board.cells).T
    if marks:
        reasons = _why_unplayable(stones, board)
        for index, reason in zip(marks, reasons, strict=True):
            if reason:
                problems[index] = reason
        is_playable = [not reason for reason in reasons]
        stones = stones[:, is_playable]

    errors = {
        index: UserError(f"position {quoted(texts[index])}: {problems[index]}")
        for index in sorted(problems)
    }
    return np.ascontiguousarray(switch_view(stones)), errors


def read_stones(written: object, board: Board) -> NDArray:
    """Read the stones of one board, without checking that a game could reach them."""
    return _marks_to_stones(_read_marks(as_text(written), board))


def _read_marks(text: str, board: Board) -> str:
    """Return one of `X`, `O` and `.` for each cell of the board."""
    if is_move_list(text):
        record = Record.of(board, read_moves(text, board))
        return format_position(record.position, board).replace("/", "")
    rows = read_rows(text)
    marks = "".join(rows)
    if len(marks) != board.cells:
        hint = "" if "." in marks else "; mark each free cell with ."
        raise UserError(f"it has {len(marks)} cells, and board {board} has {board.cells}{hint}")
    if len(rows) > 1 and any(len(row) != board.columns for row in rows):
        raise UserError(f"board {board} has {board.rows} rows of {board.columns} cells")
    return marks


def _marks_to_stones(marks: str) -> NDArray:
    ascii_codes = np.frombuffer(marks.encode(), np.uint8)
    return _STONE_BY_ASCII_CODE[ascii_codes]


def _why_unplayable(stones: NDArray, board: Board) -> list[str]:
    """Return the reason why no move can be made on each board, or "" if one can."""
    rules = rules_of(board)
    x_lead = stones.sum(0)  # X's stones minus O's
    x_won, x_won_or_full = rules.result(-stones)
    o_won, _ = rules.result(stones)
    moved_after_win = (x_won & (x_lead == 0)) | (o_won & (x_lead == 1))
    conditions = {
        "impossible: O has more stones than X, and X moves first": x_lead < 0,
        "impossible: X has moved twice in a row": x_lead > 1,
        "impossible: both sides have a winning line": x_won & o_won,
        "impossible: play went on after a win": moved_after_win,
        "the game is over: X has won": x_won,
        "the game is over: O has won": o_won,
        "the game is over: the board is full": x_won_or_full,
    }
    # For each board, np.select picks the first reason whose condition is true.
    reasons = np.select(list(conditions.values()), list(conditions.keys()), default="")
    return [str(reason) for reason in reasons]


def _rows_or_nothing(text: str) -> list[str]:
    if is_move_list(text):
        return []
    try:
        return read_rows(text)
    except UserError:
        return []


def shape_of(written: object) -> tuple[int, int] | None:
    """Return the numbers of rows and columns, if the way a position is written shows them."""
    rows = _rows_or_nothing(as_text(written))
    widths = {len(row) for row in rows}
    if len(rows) > 1 and len(widths) == 1:
        return len(rows), len(rows[0])
    return None


def row_width(text: str) -> int:
    """Return the number of cells if the text is a single row, and otherwise 0."""
    rows = _rows_or_nothing(text)
    return len(rows[0]) if len(rows) == 1 else 0


def is_row(width: int, board: Board) -> bool:
    """Whether this many cells could be one row of some board, and are not the whole of `board`."""
    return width in SIDES and width != board.cells


def split_positions(written: object, board: Board) -> list[str] | None:
    """Return the text of each position in a collection of positions.

    Return None if `written` is a single position. That may be a list too: of rows, cells or moves.
    """
    if isinstance(written, str | bytes) or not isinstance(written, Iterable):
        return None
    is_array = hasattr(written, "tolist")
    items = to_lists(written if is_array else list(written))
    if not isinstance(items, list) or not all(isinstance(item, str | list) for item in items):
        return None

    texts = [item if isinstance(item, str) else repr(item) for item in items]
    for text in texts:
        is_cell_or_move = len(text) <= 3
        if not is_cell_or_move and not is_row(row_width(text), board):
            return texts
    if len(texts) >= SIDES[0] or is_move_list(repr(items)):
        return None
    return texts


def switch_view(positions: NDArray) -> NDArray:
    """Convert positions (+1 for the mover) to stones (+1 for X), or stones to positions."""
    return np.where(x_to_move(positions), positions, -positions)


def format_stones(stones: NDArray, board: Board) -> list[str]:
    """Return the text of each board in a batch of stones."""
    game_count = stones.shape[1]
    marks = np.array([b".", b"X", b"O"])[stones.T]  # The index −1 selects the last mark, O.
    # An extra column holds the `/` after each row. The last one is removed at the end.
    grids = np.full((game_count, board.rows, board.columns + 1), b"/")
    grids[:, :, :-1] = marks.reshape(game_count, board.rows, board.columns)
    return [grid.tobytes().decode().removesuffix("/") for grid in grids]


def format_positions(positions: NDArray, board: Board) -> list[str]:
    return format_stones(switch_view(positions), board)


def format_position(position: NDArray, board: Board) -> str:
    return format_positions(position[:, None], board)[0]
