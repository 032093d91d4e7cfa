"""Positions as text: rows joined by `/`, as in `XO./.X./...`; and the one reader of positions."""

from collections.abc import Iterable, Sequence

import numpy as np

from tttac.errors import UserError, quoted
from tttac.game.arrays import Host
from tttac.game.board import SIDES, Board
from tttac.game.movelist import is_move_list, read_moves
from tttac.game.record import Record
from tttac.game.rules import rules_of, x_to_move
from tttac.game.written import LONGEST_TEXT as LONGEST_TEXT
from tttac.game.written import as_text, listed, rows_of

_STONES = np.zeros(128, np.int8)
_STONES[[ord("X"), ord("O")]] = 1, -1


def _cells(text: str, board: Board) -> str:
    if is_move_list(text):
        played = Record.of(board, read_moves(text, board))
        return spell_position(played.position, board).replace("/", "")
    rows = rows_of(text)
    cells = "".join(rows)
    if len(cells) != board.cells:
        hint = "; mark each free cell with ." if "." not in cells else ""
        raise UserError(f"it has {len(cells)} cells, and board {board} has {board.cells}{hint}")
    if len(rows) > 1 and set(map(len, rows)) != {board.columns}:
        raise UserError(f"board {board} has {board.rows} rows of {board.columns} cells")
    return cells


def _stones(cells: str) -> Host:
    return _STONES[np.frombuffer(cells.encode(), np.uint8)]


def read_stones(written: object, board: Board) -> Host:
    """+1 for X and −1 for O, whether or not a game could reach them."""
    return _stones(_cells(as_text(written), board))


def _rows(text: str) -> list[str]:
    try:
        return [] if is_move_list(text) else rows_of(text)
    except UserError:
        return []


def shape_of(written: object) -> tuple[int, int] | None:
    """Rows and columns, where the way a position is written shows them."""
    rows = _rows(as_text(written))
    return (len(rows), len(rows[0])) if len(rows) > 1 and len(set(map(len, rows))) == 1 else None


def row_width(text: str) -> int:
    """The number of its cells, if the text reads as one row; else 0."""
    rows = _rows(text)
    return len(rows[0]) if len(rows) == 1 else 0


def is_row(width: int, board: Board) -> bool:
    """Whether so many cells could be one row of some board, and are not all of this one."""
    return width in SIDES and width != board.cells


def several(written: object, board: Board) -> list[str] | None:
    """The text of each position in a collection; None for one position, such as a list of rows."""
    if isinstance(written, str | bytes) or not isinstance(written, Iterable):
        return None
    items = listed(written if hasattr(written, "tolist") else list(written))
    if not isinstance(items, list) or not all(isinstance(item, str | list) for item in items):
        return None
    texts = [item if isinstance(item, str) else repr(item) for item in items]
    parts = (len(text) <= 3 or is_row(row_width(text), board) for text in texts)
    one = bool(texts) and all(parts) and (len(texts) >= SIDES[0] or is_move_list(repr(items)))
    return None if one else texts


def _problems(stones: Host, board: Board) -> list[str]:
    """For each board of +1 (X) and −1 (O), why no game is in progress there; or ''."""
    rules, lead = rules_of(board), stones.sum(0)
    x_won, full = rules.result(-stones)
    o_won, _ = rules.result(stones)
    reasons = {
        "impossible: O has more stones than X, and X moves first": lead < 0,
        "impossible: X has moved twice in a row": lead > 1,
        "impossible: both sides have a winning line": x_won & o_won,
        "impossible: play went on after a win": (x_won & (lead == 0)) | (o_won & (lead == 1)),
        "the game is over: X has won": x_won,
        "the game is over: O has won": o_won,
        "the game is over: the board is full": full,
    }
    return [str(reason) for reason in np.select(list(reasons.values()), list(reasons), "")]


def read_positions(texts: Sequence[str], board: Board) -> tuple[Host, dict[int, UserError]]:
    """The good positions as one batch, and by its index the fault of each bad one."""
    cells: dict[int, str] = {}
    faults: dict[int, str] = {}
    for index, text in enumerate(texts):
        try:
            cells[index] = _cells(text, board)
        except UserError as error:
            faults[index] = str(error)
    stones = _stones("".join(cells.values())).reshape(-1, board.cells).T
    if cells:
        problems = _problems(stones, board)
        faults |= {index: why for index, why in zip(cells, problems, strict=True) if why}
        stones = stones[:, [not why for why in problems]]
    errors = {i: UserError(f"position {quoted(texts[i])}: {faults[i]}") for i in sorted(faults)}
    return np.ascontiguousarray(switch_view(stones)), errors


def parse_position(written: object, board: Board) -> Host:
    """One unfinished position, from text, a list or an array: (cells,)."""
    positions, errors = read_positions([as_text(written)], board)
    if errors:
        raise errors[0]
    return positions[:, 0]


def switch_view(positions: Host) -> Host:
    """From the mover's view to +1 for X and −1 for O; and, being its own inverse, back."""
    return np.where(x_to_move(positions), positions, -positions)


def spell_stones(stones: Host, board: Board) -> list[str]:
    """The text of each board of +1 (X) and −1 (O)."""
    letters = np.full((stones.shape[1], board.rows, board.columns + 1), b"/")
    letters[..., :-1] = np.array([b".", b"X", b"O"])[stones.T].reshape(
        -1, board.rows, board.columns
    )
    return [text.tobytes()[:-1].decode() for text in letters]


def spell_positions(positions: Host, board: Board) -> list[str]:
    return spell_stones(switch_view(positions), board)


def spell_position(position: Host, board: Board) -> str:
    return spell_positions(position[:, None], board)[0]
