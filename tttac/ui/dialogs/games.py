"""Listing, opening and exporting games."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual import events
from textual.binding import Binding

from tttac.evaluation.review.stored import delete_orphaned_reviews
from tttac.game.board import Board
from tttac.game.formats.reading import Collection, open_collection
from tttac.game.record import Game
from tttac.storage.games import GameFile, folder, game_files, write_game
from tttac.support.errors import UserError, quoted
from tttac.ui.dialogs.file_picker import FilePicker
from tttac.ui.dialogs.menu import Menu
from tttac.ui.dialogs.saving import save_file
from tttac.ui.jobs import Job
from tttac.ui.panel import Panel
from tttac.ui.widgets.text import short_name

MOST_LISTED = 200
_FIRST_SCREEN = 20  # These are listed first, so that the dialog opens at once.
_FILE_ROW = ("file…", "", "pick a file", "", "")

Row = tuple[str, ...]


def _describe(game: Game) -> Row:
    """The board, the players, the result and the length. A person's side has no name."""
    record = game.record
    is_against_agent = bool(game.x) != bool(game.o)
    person = "you" if is_against_agent else "player"
    x = short_name(game.x or person, 11)
    o = short_name(game.o or person, 11)
    if record.winner and is_against_agent:
        agent_side = "X" if game.x else "O"
        result = "you lost" if record.winner == agent_side else "you won"
    elif record.winner:
        result = f"{record.winner} won"
    elif record.over:
        result = "a draw"
    else:
        result = "unfinished"
    moves = "1 move" if len(record.moves) == 1 else f"{len(record.moves)} moves"
    return str(record.board), f"{x} vs {o}", result, moves


def _read_rows(paths: list[Path], cancelled: Callable[[], bool]) -> dict[Path, Row]:
    rows = {}
    for path in paths:
        if cancelled():
            break
        with suppress(UserError, OSError):  # It is not a game, or it has just been deleted.
            _, game = GameFile.open(path)
            when = time.strftime("%d %b %H:%M", time.localtime(path.stat().st_mtime))
            rows[path] = (when, *_describe(game))
    return rows


class GameChooser(Menu[Path | Game]):
    """Answers with the file of a kept game, or with a game from elsewhere."""

    BINDINGS = [Binding("tab", "pick_file", show=False)]
    keys_help = "↑↓ picks · Enter opens · Tab picks a file · Esc cancels"
    placeholder = "Type to filter, type moves (h8 i9 g7) or a file's name, or paste a game"

    def __init__(self, board: Board) -> None:
        super().__init__("Games")
        self._board = board
        self._rows: dict[Path, Row] = {}

    def on_mount(self) -> None:
        def read_newest(job: Job) -> tuple[dict[Path, Row], list[Path]]:
            delete_orphaned_reviews(folder())
            paths = game_files()
            return _read_rows(paths[:_FIRST_SCREEN], job), paths

        def show_newest(found: tuple[dict[Path, Row], list[Path]]) -> None:
            rows, paths = found
            self._add(rows)
            older = paths[_FIRST_SCREEN:MOST_LISTED]
            if older:
                self.in_background("list", lambda job: _read_rows(older, job), self._add)
            if len(paths) > MOST_LISTED:
                self.show_note(f"{len(paths) - MOST_LISTED:,} older games are in {folder()}")
            elif not rows:
                self.show_note("Every game that you play is kept here.")

        self.in_background("list", read_newest, show_newest, failed=self.show_problem, awaited=True)

    def _add(self, rows: dict[Path, Row]) -> None:
        self._rows.update(rows)
        self.fill([*self._rows.values(), _FILE_ROW], self.picked or 0)

    def is_answer(self, typed: str) -> bool:
        """Digits are moves on 3×3, although the dates in the list contain them too."""
        return typed.replace(" ", "").isdigit()

    def on_paste(self, event: events.Paste) -> None:
        self.choose(None, event.text.strip())

    def action_pick_file(self) -> None:
        self.ask(FilePicker("Open a game", [".sgf", ".psq", ".txt"]), self._open)

    def _open(self, typed: str) -> None:
        open_typed_game(self, typed, self._board, self.action_finish, self.show_problem)

    def choose(self, row: int | None, typed: str) -> None:
        if typed:
            self._open(typed)
        elif row == len(self._rows):
            self.action_pick_file()
        elif row is not None:
            self.action_finish(list(self._rows)[row])


class CollectionChooser(Menu[Game]):
    """Answers with one of the games in a file that holds several."""

    placeholder = "Type to filter, or type a game's number"

    def __init__(self, collection: Collection) -> None:
        super().__init__(f"Choose one of {len(collection):,} games")
        self._collection = collection

    def on_mount(self) -> None:
        self.in_background("list", self._read_rows, self.fill, awaited=True)
        if len(self._collection) > MOST_LISTED:
            self.show_note(f"The first {MOST_LISTED} are listed. Type the number of a later one.")

    def _read_rows(self, cancelled: Callable[[], bool]) -> list[Row]:
        rows: list[Row] = []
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
        if row is not None:
            number = row + 1
        elif typed:
            try:
                number = int(typed)
            except ValueError:
                raise UserError(f"{quoted(typed)} is not a game's number") from None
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
    name = f"game-{game.date}.sgf"
    save_file(panel, "Write this game as SGF", name, lambda path: write_game(path, game))
