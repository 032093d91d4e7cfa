"""Listing, opening and exporting games."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual import events

from tttac.game.board import Board
from tttac.game.formats.reading import Collection, open_collection
from tttac.game.record import Game
from tttac.storage.files import check_writable
from tttac.storage.games import GameFile, folder, game_files, write_game
from tttac.support.errors import UserError, printable, quoted
from tttac.support.paths import typed_path
from tttac.ui.dialogs.base import Prompt
from tttac.ui.dialogs.menu import Menu
from tttac.ui.dialogs.saving import write_with_care
from tttac.ui.jobs import Job
from tttac.ui.panel import Panel
from tttac.ui.widgets.text import short_name

MOST_LISTED = 200
_FIRST_SCREEN = 20

Rows = dict[Path, tuple[str, ...]]


def _describe(game: Game) -> tuple[str, ...]:
    record = game.record
    person = "you" if bool(game.x) != bool(game.o) else "player"
    players = f"{short_name(game.x or person, 11)} vs {short_name(game.o or person, 11)}"
    if record.winner:
        result = f"{record.winner} won"
    elif record.over:
        result = "a draw"
    else:
        result = "unfinished"
    moves = "1 move" if len(record.moves) == 1 else f"{len(record.moves)} moves"
    return str(record.board), players, result, moves


def _row(path: Path) -> tuple[str, ...]:
    _, game = GameFile.open(path)
    when = time.strftime("%d %b %H:%M", time.localtime(path.stat().st_mtime))
    return when, *_describe(game)


def _rows(paths: list[Path], cancelled: Callable[[], bool]) -> Rows:
    rows = {}
    for path in paths:
        if not cancelled():
            with suppress(UserError, OSError):  # not a game of ours, or deleted meanwhile
                rows[path] = _row(path)
    return rows


class GameChooser(Menu[Path | Game]):
    """Answers with the file of a kept game, or with a game from elsewhere."""

    placeholder = "or type a file (.sgf, .psq) or moves (h8 i9 g7), or paste a game"

    def __init__(self, board: Board) -> None:
        super().__init__("Games")
        self._board, self._rows = board, Rows()

    def on_mount(self) -> None:
        def first(job: Job) -> tuple[Rows, list[Path]]:
            paths = game_files()
            return _rows(paths[:_FIRST_SCREEN], job), paths[_FIRST_SCREEN:]

        def listed(found: tuple[Rows, list[Path]]) -> None:
            rows, older = found
            self._add(rows)
            shown = older[: MOST_LISTED - _FIRST_SCREEN]
            if shown:
                self.in_background("list", lambda job: _rows(shown, job), self._add)
            if shown != older:
                self.show_note(f"{len(older) - len(shown):,} older games are in {folder()}")
            elif not rows:
                self.show_note("Every game that you play is kept here.")

        self.in_background("list", first, listed, failed=self.show_problem, awaited=True)

    def _add(self, rows: Rows) -> None:
        self._rows |= rows
        self.fill(self._rows.values(), self.picked or 0)

    def is_answer(self, typed: str) -> bool:
        return typed.replace(" ", "").isdigit()  # moves on 3x3

    def on_paste(self, event: events.Paste) -> None:
        self.choose(None, event.text.strip())

    def choose(self, row: int | None, typed: str) -> None:
        if typed:
            open_typed_game(self, typed, self._board, self.action_finish, self.show_problem)
        elif row is not None:
            self.action_finish(list(self._rows)[row])


class CollectionChooser(Menu[Game]):
    """Answers with one of the games in a file that holds several."""

    placeholder = "or type a game's number"

    def __init__(self, collection: Collection) -> None:
        super().__init__(f"Choose one of {len(collection):,} games")
        self._collection = collection

    def on_mount(self) -> None:
        self.query_one("#box").styles.width = 80  # It covers the list of games, which is as wide.
        self.in_background("list", self._read_rows, self.fill, awaited=True)
        if len(self._collection) > MOST_LISTED:
            self.show_note(f"The first {MOST_LISTED} are listed. Type the number of a later one.")

    def _read_rows(self, cancelled: Callable[[], bool]) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = []
        for number in range(1, min(len(self._collection), MOST_LISTED) + 1):
            if cancelled():
                break
            try:
                rows.append((str(number), *_describe(self._collection.game(number))))
            except UserError:  # Choosing this row shows the cause.
                rows.append((str(number), "", "cannot be read", "", ""))
        return rows

    def is_answer(self, typed: str) -> bool:
        return typed.isdigit()

    def choose(self, row: int | None, typed: str) -> None:
        if typed:
            try:
                number = int(typed)
            except ValueError:
                raise UserError(f"{quoted(typed)} is not a game's number") from None
        elif row is not None:
            number = row + 1
        else:
            return
        self.in_background(
            "open",
            lambda _: self._collection.game(number),
            self.action_finish,
            failed=self.show_problem,
            awaited=True,
        )


def open_typed_game(
    panel: Panel,
    typed: str,
    board: Board,
    then: Callable[[Game], object],
    failed: Callable[[UserError], object] | None = None,
) -> None:
    """Read a file's name or a record, and call `then` with its game. If it has several, ask."""

    def read(_: Job) -> Game | Collection:
        collection = open_collection(typed, default=board)
        return collection.game() if len(collection) == 1 else collection

    def opened(found: Game | Collection) -> None:
        if isinstance(found, Collection):
            panel.ask(CollectionChooser(found), then)
        else:
            then(found)

    panel.in_background("read", read, opened, failed=failed, awaited=True)


def export_game(panel: Panel, game: Game) -> None:
    def checked(typed: str) -> Path:
        check_writable(path := typed_path(typed), overwrite=True)
        return path

    def export(typed: str) -> None:
        path = typed_path(typed)

        def write(overwrite: bool) -> Path:
            check_writable(path, overwrite)
            write_game(path, game)
            return path

        write_with_care(
            panel, str(path), write, lambda _: panel.tell(f"Wrote {printable(str(path))}")
        )

    panel.ask(Prompt("Write this game as SGF", f"game-{game.date}.sgf", checked), export)
