"""The app's rolling autosaves: one for each running copy, and the last few runs it replaced."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tttac.errors import UserError
from tttac.game.board import Board
from tttac.learning.checkpoint import Checkpoint
from tttac.profiles import store
from tttac.profiles.files import SUFFIX, home, stored_in, try_lock
from tttac.profiles.format import read

if TYPE_CHECKING:
    from filelock import BaseFileLock

KEPT = 5
"""Replaced runs kept for each board."""


def _folder() -> Path:
    return home() / "autosaves"


def list_autosaves() -> store.Listing:
    """Newest first."""
    ages: dict[Path, int] = {}
    for path in stored_in(_folder()):
        with suppress(OSError):  # another copy may have just pruned it
            ages[path] = -path.stat().st_mtime_ns
    return store.listing_of(sorted(ages, key=ages.__getitem__))


def _on(board: Board) -> list[Path]:
    return [saved.path for saved in list_autosaves().profiles if saved.board == str(board)]


class Autosave:
    """One run's file. Holding its lock keeps every other copy of the app from writing to it."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._lock: BaseFileLock | None = None

    def take_latest(self, board: Board) -> Checkpoint | None:
        """The newest sound run on a board. If another copy has it, this one saves apart."""
        for path in _on(board):
            with suppress(UserError):
                self._lock = try_lock(path)
            try:
                checkpoint = read(path)
            except UserError:
                self.release()
                continue
            self._path = path if self._lock else None
            return checkpoint
        return None

    def save(self, checkpoint: Checkpoint) -> None:
        first = self._path is None
        while self._path is None:
            path = _folder() / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {os.urandom(2).hex()}{SUFFIX}"
            self._lock = None if path.exists() else try_lock(path)
            self._path = path if self._lock else None
        store.write(self._path, checkpoint)
        if first:
            for old in _on(checkpoint.settings.board)[KEPT + 1 :]:
                with suppress(UserError):  # in use by another copy
                    store.delete(old)

    def release(self) -> None:
        if self._lock:
            self._lock.release()
        self._path = self._lock = None
