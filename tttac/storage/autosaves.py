"""The app's own saves: which file a run goes to, which run continues, and which are deleted.

A file is called "DATE TIME ORIGIN", where ORIGIN is a short id. If two copies of the app continue
one run, they save it to two files with the same ORIGIN.
"""

import itertools
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tttac.game.board import Board
from tttac.storage import store
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.files import SUFFIX, home, stored_in, try_lock
from tttac.storage.format import Summary, read
from tttac.support.errors import UserError

if TYPE_CHECKING:
    from filelock import BaseFileLock

KEPT = 5
"""Of a board's short runs, this many of the latest are kept, and this many of the longest."""
# A run that has reached either of these is never deleted.
LONG_RUN_SECONDS = 5.0
LONG_RUN_GAMES = 1_000_000
_FIRST_ORIGIN = "0000"  # Every copy of the app that finds no autosave begins the same run.


def _folder() -> Path:
    return home() / "autosaves"


def list_autosaves() -> store.Listing:
    """Newest first."""
    modified: dict[Path, int] = {}
    for path in stored_in(_folder()):
        with suppress(OSError):  # Another copy of the app may have just deleted it.
            modified[path] = path.stat().st_mtime_ns
    return store.listing_of(sorted(modified, key=lambda path: modified[path], reverse=True))


def _saved_on(board: Board) -> list[Summary]:
    return [saved for saved in list_autosaves().profiles if saved.board == str(board)]


def _origin(saved: Summary) -> str:
    return saved.name.split(" ", 2)[-1].partition("-")[0]


def _in_order_of_preference(board: Board) -> list[Summary]:
    """The origin that was saved last comes first. Within one origin, the longest run does."""
    saves = _saved_on(board)
    origins = [_origin(saved) for saved in saves]
    return sorted(saves, key=lambda saved: (origins.index(_origin(saved)), -saved.games))


def latest_autosave(board: Board) -> Path | None:
    """The file of the run that was last trained on a board."""
    saves = _in_order_of_preference(board)
    return saves[0].path if saves else None


def _delete_old_short_runs(board: Board) -> None:
    short_runs = [
        saved
        for saved in _saved_on(board)
        if saved.counters.seconds < LONG_RUN_SECONDS and saved.games < LONG_RUN_GAMES
    ]
    by_length = sorted(short_runs, key=lambda run: (run.counters.seconds, run.games, run.path))
    longest = by_length[-KEPT:]
    for saved in short_runs[KEPT + 1 :]:  # The first is the current run, which does not count.
        if saved not in longest:
            with suppress(UserError):  # Another copy of the app is using it.
                store.delete(saved.path)


class Autosave:
    """One run's file. Holding its lock keeps every other copy of the app from writing to it."""

    def __init__(self) -> None:
        self.passed_over: str | None = None
        """The user's code that the latest run needs, which is why it was not taken."""
        self._origin = os.urandom(2).hex()
        self._path: Path | None = None
        self._file_lock: BaseFileLock | None = None
        self._writing = threading.Lock()
        self._released = False
        self._saved_progress: tuple[float, ...] = ()

    def take_latest(self, board: Board) -> Checkpoint | None:
        """The run to continue on a board. If another copy has it, this one saves to a new file."""
        saves = _in_order_of_preference(board)
        self.passed_over = saves[0].code if saves else None
        for saved in saves:
            if saved.code:
                continue
            lock = None
            with suppress(UserError):
                lock = try_lock(saved.path)
            try:
                checkpoint = read(saved.path)
            except UserError:
                if lock:
                    lock.release()
                continue
            self._origin = _origin(saved)
            self._file_lock = lock
            self._path = saved.path if lock else None
            return checkpoint
        self._origin = _FIRST_ORIGIN
        return None

    def save(self, checkpoint: Checkpoint) -> None:
        """Write the run, if it has changed and the file was not released. This is thread-safe."""
        counters = checkpoint.counters
        measured = checkpoint.history.latest.get("updates", 0)
        progress = counters.updates, counters.games, measured
        with self._writing:
            if self._released or progress <= self._saved_progress:
                return
            is_new = self._path is None
            self._path = self._path or self._lock_new_file()
            store.write(self._path, checkpoint)
            self._saved_progress = progress
        if is_new:
            _delete_old_short_runs(checkpoint.settings.board)

    def _lock_new_file(self) -> Path:
        name = f"{time.strftime('%Y-%m-%d %H.%M.%S')} {self._origin}"
        for copy in itertools.count(1):
            number = f"-{copy}" if copy > 1 else ""
            path = _folder() / f"{name}{number}{SUFFIX}"
            self._file_lock = None if os.path.lexists(path) else try_lock(path)
            if self._file_lock:
                break
        return path

    def release(self) -> None:
        """Unlock the file. Nothing is saved after this."""
        with self._writing:
            self._released = True
            if self._file_lock:
                self._file_lock.release()
