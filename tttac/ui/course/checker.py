"""The thread that watches the student's folder, and checks each file when it is saved."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from textual.message import Message

from tttac.course.checks.verdict import Finding, Verdict
from tttac.course.exercises import Exercise
from tttac.course.folder import CourseFolder
from tttac.support.errors import UserError

_POLL_SECONDS = 0.05
_MOST_CHARACTERS_SHOWN = 20_000


class CheckedFile(NamedTuple):
    """An exercise's file, as it was when it was checked."""

    file: Path
    text: str | None  # None if there is no such file
    verdict: Verdict


@dataclass
class CheckBegan(Message):
    exercise: Exercise
    was_saved: bool  # False for the first check of each file, at launch


@dataclass
class CheckEnded(Message):
    exercise: Exercise
    answer: CheckedFile


class CheckerWarmedUp(Message):
    """PyTorch has been loaded, so checks are now quick."""


class Checker:
    def __init__(self, folder: CourseFolder, post_message: Callable[[Message], object]) -> None:
        self._folder = folder
        self._post_message = post_message
        self._checked: set[Exercise] = set()
        self._stopped = threading.Event()

    def start(self) -> None:
        # It is not a Textual worker, because the app would wait for one of those when it quits.
        threading.Thread(target=self._work, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _work(self) -> None:
        with self._folder:
            for exercise in self._folder.changed():
                if not self._folder.is_begun(exercise):
                    self._check(exercise)
            self._warm_up()
            self._post_message(CheckerWarmedUp())
            while not self._stopped.is_set():
                changed = self._folder.changed()
                # A file that has just been saved goes before those that were never checked.
                saved = [exercise for exercise in changed if exercise in self._checked]
                waiting = saved or changed
                if waiting:
                    self._check(waiting[0])
                    self._warm_up()
                else:
                    self._stopped.wait(_POLL_SECONDS)

    def _warm_up(self) -> None:
        with suppress(UserError):  # The next check fails in the same way, and reports it.
            self._folder.warm_up()

    def _check(self, exercise: Exercise) -> None:
        def is_outdated() -> bool:
            """The fix for an endless loop must not wait for that loop's time limit."""
            return self._stopped.is_set() or exercise in self._folder.changed()

        file = self._folder.file_of(exercise)
        was_saved = exercise in self._checked and _text_of(file) is not None
        self._checked.add(exercise)
        self._post_message(CheckBegan(exercise, was_saved))
        try:
            verdict = self._folder.check(exercise, cancelled=is_outdated)
        except CancelledError:
            return
        except UserError as error:
            verdict = Verdict([Finding("runs", False, str(error))])
        self._post_message(CheckEnded(exercise, CheckedFile(file, _text_of(file), verdict)))


def _text_of(file: Path) -> str | None:
    with suppress(OSError):
        if file.is_file():
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                return stream.read(_MOST_CHARACTERS_SHOWN)
    return None
