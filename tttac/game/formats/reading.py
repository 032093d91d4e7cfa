"""Reading games from a file or from pasted text, in any of the supported formats."""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tttac.game.board import CLASSIC, Board
from tttac.game.formats.grids import as_text
from tttac.game.formats.movelist import is_move_list, is_opening, read_moves
from tttac.game.formats.psq import is_psq, read_psq, split_psq
from tttac.game.formats.sgf import read_sgf
from tttac.game.formats.sgf_syntax import decode_sgf, is_sgf, split_sgf
from tttac.game.record import Game, Record
from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path

MAX_RECORD_LENGTH = 1 << 20
_COMMENT = re.compile(r"#[^\r\n]*")


class Collection:
    """The games in one file or text. A game is read only when it is asked for.

    A record for a board other than `board` is refused. A list of moves names no board, so it is
    played on `board`, or else on `default`. Error messages begin with `label`, if there is one.
    """

    def __init__(
        self, text: str, board: Board | None = None, default: Board = CLASSIC, label: str = ""
    ) -> None:
        self._board = board
        self._label = label
        self._read: Callable[[str], Game]
        with _errors_labelled(label):
            _check_length(len(text))
            if not text.strip():
                raise UserError("it is empty")
            move_lists = _move_lists(text)
            if move_lists:
                self._texts = move_lists
                self._read = partial(_read_move_list, board=board or default)
            elif is_sgf(text.encode(errors="replace")):
                self._texts = split_sgf(text)
                self._read = partial(read_sgf, named_board=board)
            elif is_psq(text):
                self._texts = split_psq(text)
                self._read = read_psq
            else:
                raise UserError(
                    "it is not SGF, a Piskvork record, or a list of moves such as h8 i9 g7"
                )

    def __len__(self) -> int:
        return len(self._texts)

    def game(self, number: int | None = None) -> Game:
        """Read the game with this number, counted from 1. An only game needs no number."""
        count = len(self)
        with _errors_labelled(self._label):
            if number is None:
                if count > 1:
                    raise UserError(
                        f"it holds {count} games: choose one with --game N, or number=N in Python"
                    )
                number = 1
            if not 1 <= number <= count:
                held = "only one game" if count == 1 else f"games 1 to {count}"
                raise UserError(f"there is no game {number}: it holds {held}")
            with _errors_labelled(f"game {number}" if count > 1 else ""):
                game = self._read(self._texts[number - 1])
                if self._board is not None and game.record.board != self._board:
                    raise UserError(f"it was played on {game.record.board}, not on {self._board}")
        return game


def is_game(text: str) -> bool:
    """Whether a text is meant as a game, rather than as a position or a file's name."""
    return bool(_move_lists(text)) or is_sgf(text.encode(errors="replace")) or is_psq(text)


def read_game(text: str, board: Board | None = None, default: Board = CLASSIC) -> Game:
    """Read the only game in a text."""
    return Collection(text, board, default).game()


def open_game(source: object, board: Board | None = None, default: Board = CLASSIC) -> Game:
    """Read the only game in a source that `open_collection` accepts."""
    return open_collection(source, board, default).game()


def open_collection(
    source: object, board: Board | None = None, default: Board = CLASSIC
) -> Collection:
    """Open a file's path, a file's bytes, the text of a record, or a list of cells."""
    if isinstance(source, bytes):
        with _errors_labelled("the record"):
            text = _decode(source)
        return Collection(text, board, default, "the record")

    if isinstance(source, os.PathLike):
        text = str(source)
        is_path = True
    else:
        text = as_text(source, "a game")
        # Unlike Path.is_file, os.path.isfile raises no error for a text that is too long.
        is_path = os.path.isfile(text) or not ("\n" in text or is_game(text))  # noqa: PTH113
    label = f"game {quoted(text)}"
    if is_path:
        with _errors_labelled(label):
            text = _decode(_read_file(text))
    return Collection(text, board, default, label)


@contextmanager
def _errors_labelled(label: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        if not label:
            raise
        raise UserError(f"{label}: {error}") from None


def _check_length(length: int) -> None:
    if length > MAX_RECORD_LENGTH:
        raise UserError("it is too long: a record has at most 1 MB")


def _read_file(name: str) -> bytes:
    try:
        with typed_path(name).open("rb") as file:
            return file.read(MAX_RECORD_LENGTH + 1)
    except FileNotFoundError:
        raise UserError("no such file, and not a list of moves such as h8 i9 g7") from None
    except OSError as error:
        raise UserError(f"cannot read it: {error.strerror}") from None


def _decode(data: bytes) -> str:
    """SGF declares its own encoding. Other formats, and a file with UTF-8's mark, are UTF-8."""
    _check_length(len(data))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        raise UserError("it is in UTF-16, or is not text: save it as UTF-8")
    if is_sgf(data) and not data.startswith(codecs.BOM_UTF8):
        return decode_sgf(data)
    return data.decode("utf-8-sig", errors="replace")


def _move_lists(text: str) -> list[str]:
    """Return the lists of moves in a text: one for each line of openings, or else one or none."""
    text = _COMMENT.sub("", text)
    lines = [line for line in text.splitlines() if line.strip()]
    if all(is_opening(line) for line in lines):
        return lines
    return [text] if is_move_list(text) else []


def _read_move_list(text: str, board: Board) -> Game:
    return Game(Record.of(board, read_moves(text, board)))
