"""Listing, opening and exporting games."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual import events

from tttac.errors import UserError, printable
from tttac.game.board import Board
from tttac.game.reading import open_game
from tttac.game.record import Game
from tttac.paths import typed_path
from tttac.profiles.files import check_writable
from tttac.profiles.games import GameFile, folder, game_files, write_game
from tttac.ui.jobs import Job
from tttac.ui.panel import Panel
from tttac.ui.screens.dialogs import Prompt
from tttac.ui.screens.menu import Menu
from tttac.ui.screens.saving import write_with_care
from tttac.ui.widgets.text import short_name

MOST_LISTED = 200
_FIRST_SCREEN = 20

Rows = dict[Path, tuple[str, ...]]


def _row(path: Path) -> tuple[str, ...]:
    game = GameFile.open(path)[1]
    record, person = game.record, "you" if bool(game.x) != bool(game.o) else "player"
    names = {"X": short_name(game.x or person, 11), "O": short_name(game.o or person, 11)}
    result = f"{record.winner} won" if record.winner else "a draw" if record.over else "unfinished"
    when = time.strftime("%d %b %H:%M", time.localtime(path.stat().st_mtime))
    moves = f"{len(record.moves)} move{'s' * (len(record.moves) != 1)}"
    return when, str(record.board), f"{names['X']} vs {names['O']}", result, moves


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

    def on_paste(self, event: events.Paste) -> None:
        self.choose(None, event.text.strip())

    def choose(self, row: int | None, typed: str) -> None:
        if typed:
            self.in_background(
                "open",
                lambda _: open_game(typed, default=self._board),
                self.action_finish,
                failed=self.show_problem,
                awaited=True,
            )
        elif row is not None:
            self.action_finish(list(self._rows)[row])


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
