"""Positions as text: rows joined by `/`, as in `XO./.X./...`."""

import re
from collections.abc import Sequence

import numpy as np

from tttac.errors import UserError, quoted
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.rules import rules_of, x_to_move

LONGEST_TEXT = 2000
_IGNORED = re.compile(r"[\s|]")
_FOREIGN = re.compile(r"[^XO./]")
_STONES = np.zeros(128, np.int8)
_STONES[[ord("X"), ord("O")]] = 1, -1


def _rows(text: str) -> list[str]:
    if len(text) > LONGEST_TEXT:
        raise UserError(f"a position has at most {LONGEST_TEXT} characters")
    tidy = _IGNORED.sub("", text).upper().replace("-", ".").replace("_", ".")
    if foreign := _FOREIGN.search(tidy):
        raise UserError(f"{quoted(foreign[0])} is not a cell: use X, O, and . for a free one")
    return tidy.strip("/").split("/")


def _cells(text: str, board: Board) -> str:
    rows = _rows(text)
    cells = "".join(rows)
    if len(cells) != board.cells:
        raise UserError(f"it has {len(cells)} cells, and board {board} has {board.cells}")
    if len(rows) > 1 and set(map(len, rows)) != {board.columns}:
        raise UserError(f"board {board} has {board.rows} rows of {board.columns} cells")
    return cells


def _stones(cells: str) -> Host:
    return _STONES[np.frombuffer(cells.encode(), np.uint8)]


def read_stones(text: str, board: Board) -> Host:
    """+1 for X and −1 for O, whether or not a game could reach them."""
    return _stones(_cells(text, board))


def shape_of(text: str) -> tuple[int, int] | None:
    """Rows and columns, where the slashes of a position show them."""
    try:
        rows = _rows(text)
    except UserError:
        return None
    return (len(rows), len(rows[0])) if len(rows) > 1 and len(set(map(len, rows))) == 1 else None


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


def parse_position(text: str, board: Board) -> Host:
    """One unfinished position: (cells,)."""
    positions, errors = read_positions([text], board)
    if errors:
        raise errors[0]
    return positions[:, 0]


def switch_view(positions: Host) -> Host:
    """From the mover's view to +1 for X and −1 for O; and, being its own inverse, back."""
    return np.where(x_to_move(positions), positions, -positions)


def mover(position: Host) -> str:
    return "X" if x_to_move(position) else "O"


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
