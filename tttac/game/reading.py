"""A game from a file or a paste, whichever form it has."""

import os
import re

from tttac.errors import UserError, quoted
from tttac.game.board import CLASSIC, Board
from tttac.game.movelist import is_move_list, read_moves
from tttac.game.psq import HEADER, read_psq
from tttac.game.record import Game, Record
from tttac.game.sgf import read_sgf
from tttac.game.written import LONGEST_TEXT, as_text
from tttac.paths import typed_path

LONGEST_RECORD = 1 << 20
_SGF = re.compile(r"\(\s*;")
_COMMENT = re.compile(r"#[^\r\n]*")


def is_game(text: str) -> bool:
    """Whether a text is meant as a game, rather than as a position or a file's name."""
    moves = is_move_list(_COMMENT.sub("", text))
    return moves or bool(_SGF.search(text) or HEADER.search(text[:LONGEST_TEXT]))


def read_game(text: str, board: Board | None = None, default: Board = CLASSIC) -> Game:
    """SGF, Piskvork's format or a list of moves.

    A record for a board other than `board` is refused. A list of moves names no board, so it is
    played on `board`, or else on `default`.
    """
    if len(text) > LONGEST_RECORD:
        raise UserError(f"a game has at most {LONGEST_RECORD:,} characters")
    if not text.strip():
        raise UserError("it is empty")
    if not is_game(text):
        raise UserError("it is not SGF, a Piskvork record, or a list of moves such as h8 i9 g7")
    if _SGF.search(text):
        game = read_sgf(text)
    elif HEADER.search(text[:LONGEST_TEXT]):
        game = read_psq(text)
    else:
        board = board or default
        game = Game(Record.of(board, read_moves(_COMMENT.sub("", text), board)))
    if board not in (None, game.record.board):
        raise UserError(f"it was played on {game.record.board}, not on {board}")
    return game


def open_game(source: object, board: Board | None = None, default: Board = CLASSIC) -> Game:
    """As `read_game`, from a file's path, a game's text, or a list of cells."""
    named = isinstance(source, os.PathLike)
    text = str(source) if named else as_text(source, "a game")
    try:
        if named or os.path.isfile(text) or not ("\n" in text or is_game(text)):  # noqa: PTH113 (never raises)
            return read_game(_contents(text), board, default)
        return read_game(text, board, default)
    except UserError as error:
        raise UserError(f"game {quoted(text)}: {error}") from None


def _contents(name: str) -> str:
    try:
        with typed_path(name).open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST_RECORD + 1)
    except FileNotFoundError:
        raise UserError("no such file, and not a list of moves such as h8 i9 g7") from None
    except OSError as error:
        raise UserError(f"cannot read it: {error.strerror}") from None
