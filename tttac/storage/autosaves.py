"""The app's own saves: which file a run goes to, which run goes on, and which may be dropped.

A file is called "DATE TIME FAMILY". Two copies of the app that carry on one run save it to two
files of the same family.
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
"""Of a board's small runs, so many of the latest stay, and so many of the longest."""
EFFORT_SECONDS, EFFORT_GAMES = 5.0, 1_000_000
"""A run that has reached either is not small, and is never dropped."""
_FIRST_FAMILY = "0000"  # every copy of the app that finds no autosave begins the same run


def _folder() -> Path:
    return home() / "autosaves"


def list_autosaves() -> store.Listing:
    """Newest first."""
    ages: dict[Path, int] = {}
    for path in stored_in(_folder()):
        with suppress(OSError):  # another copy may have just pruned it
            ages[path] = -path.stat().st_mtime_ns
    return store.listing_of(sorted(ages, key=ages.__getitem__))


def _saved_on(board: Board) -> list[Summary]:
    return [saved for saved in list_autosaves().profiles if saved.board == str(board)]


def _family(saved: Summary) -> str:
    return saved.name.split(" ", 2)[-1].partition("-")[0]


def _in_order_of_claim(board: Board) -> list[Summary]:
    """The family that was saved last comes first, and within it the run that is furthest on."""
    saves = _saved_on(board)
    families = [_family(saved) for saved in saves]
    return sorted(saves, key=lambda saved: (families.index(_family(saved)), -saved.games))


def latest_autosave(board: Board) -> Path | None:
    """The file of the run that was last trained on a board."""
    saves = _in_order_of_claim(board)
    return saves[0].path if saves else None


def _prune(board: Board) -> None:
    small_runs = [
        (saved.counters.seconds, saved.games, saved.path)
        for saved in _saved_on(board)
        if saved.counters.seconds < EFFORT_SECONDS and saved.games < EFFORT_GAMES
    ]
    for *_, path in set(small_runs[KEPT + 1 :]) - set(sorted(small_runs)[-KEPT:]):
        with suppress(UserError):  # in use by another copy
            store.delete(path)


class Autosave:
    """One run's file. Holding its lock keeps every other copy of the app from writing to it."""

    def __init__(self) -> None:
        self.passed_over: str | None = None
        """The user's code that the latest run needs, which is why it was not taken."""
        self._family = os.urandom(2).hex()
        self._path: Path | None = None
        self._claim: BaseFileLock | None = None
        self._writing = threading.Lock()
        self._released = False
        self._saved: tuple[float, ...] = ()

    def take_latest(self, board: Board) -> Checkpoint | None:
        """The run to go on with on a board. If another copy has it, this one saves apart."""
        saves = _in_order_of_claim(board)
        self.passed_over = saves[0].code if saves else None
        for saved in (saved for saved in saves if not saved.code):
            claim = None
            with suppress(UserError):
                claim = try_lock(saved.path)
            try:
                checkpoint = read(saved.path)
            except UserError:
                if claim:
                    claim.release()
                continue
            self._family, self._claim = _family(saved), claim
            self._path = saved.path if claim else None
            return checkpoint
        self._family = _FIRST_FAMILY
        return None

    def save(self, checkpoint: Checkpoint) -> None:
        """Write the run, if it has moved on and the file is still its own. For any thread."""
        counters, measured = checkpoint.counters, checkpoint.history.latest.get("updates", 0)
        reached = counters.updates, counters.games, measured
        with self._writing:
            if self._released or reached <= self._saved:
                return
            is_new = self._path is None
            self._path = self._path or self._claim_new_file()
            store.write(self._path, checkpoint)
            self._saved = reached
        if is_new:
            _prune(checkpoint.settings.board)

    def _claim_new_file(self) -> Path:
        name = f"{time.strftime('%Y-%m-%d %H.%M.%S')} {self._family}"
        for copy in itertools.count(1):
            path = _folder() / f"{name}{f'-{copy}' * (copy > 1)}{SUFFIX}"
            self._claim = None if os.path.lexists(path) else try_lock(path)
            if self._claim:
                break
        return path

    def release(self) -> None:
        """Give up the file for good."""
        with self._writing:
            self._released = True
            if self._claim:
                self._claim.release()
