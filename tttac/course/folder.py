"""A student's folder of exercises. Importing this does not import torch."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Self

from tttac.course.check import check, not_begun
from tttac.course.checks.verdict import Finding, Verdict
from tttac.course.exercises import EXERCISES, Exercise, exercise_of_file
from tttac.course.training import history_of
from tttac.storage.history import History
from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path
from tttac.support.progress import tracking_progress
from tttac.usercode.process import ProcessFactory, UserProcess

SECONDS = 5
"""The processor time for one check. A right answer needs a small part of it."""
_TRAINING_SECONDS = 120
_PRELOAD = [
    "tttac.course.checks.functions",
    "tttac.course.checks.loop",
    "tttac.course.checks.loss",
    "tttac.course.checks.model",
    "torch._dynamo",  # The first optimiser of a process imports this, which takes a second.
]


class CourseFolder:
    """Keep it open: torch is then imported once, and each check takes a fraction of a second.

    Each file is checked in a process of its own, so one that hangs or exits costs only itself.
    `check` waits for that process. Call it from a worker thread in the app.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = typed_path(folder)
        self._processes = ProcessFactory(_PRELOAD)
        self._next_process: UserProcess | None = None
        self._checked_versions: dict[str, tuple[int, ...] | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._next_process:
            self._next_process.close()
        self._processes.__exit__()

    def warm_up(self) -> None:
        """Start the next check's process now, so that the check need not wait for torch."""
        if self._next_process is None:
            self._next_process = self._processes.start()

    def file_of(self, exercise: Exercise) -> Path:
        """The exercise's usual file, or else the student's renamed one, such as ann_10_gae.py."""
        return self._files()[exercise.name]

    def _files(self) -> dict[str, Path]:
        try:
            names = frozenset(os.listdir(self.path))  # noqa: PTH208 (Path.iterdir is slower)
        except OSError:
            names = frozenset()
        return _files_among(self.path, names)

    def write_missing(self) -> list[Exercise]:
        """Write each exercise that has no file, and return those. Nothing is overwritten."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{quoted(self.path)} is a file: name a folder for the course")
        written = []
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            for exercise in EXERCISES.values():
                path = self.file_of(exercise)
                if not os.path.lexists(path):
                    with path.open("x", encoding="utf-8") as file:
                        file.write(exercise.starter)
                    written.append(exercise)
        except OSError as error:
            raise UserError(f"cannot write to {quoted(self.path)}: {error.strerror}") from None
        return written

    def changed(self) -> list[Exercise]:
        """The exercises that were never checked, or whose file was saved since its last check."""
        checked = self._checked_versions.copy()
        files = self._files()
        return [
            exercise
            for name, exercise in EXERCISES.items()
            if name not in checked or checked[name] != _version(files[name])
        ]

    def mark_changed(self, exercise: Exercise) -> None:
        self._checked_versions.pop(exercise.name, None)

    def is_begun(self, exercise: Exercise) -> bool:
        """A file that is still as it was given needs no process, so a new course opens at once."""
        file = self.file_of(exercise)
        try:
            return not file.is_file() or file.read_text("utf-8") != exercise.starter
        except (OSError, UnicodeDecodeError):
            return True

    def check(self, exercise: Exercise, cancelled: Callable[[], bool] = bool) -> Verdict:
        """It raises CancelledError once `cancelled()` is true. One thread at a time may call it."""
        file = self.file_of(exercise)
        self._checked_versions[exercise.name] = _version(file)
        if not self.is_begun(exercise):
            return Verdict([not_begun(part) for part in exercise.parts])
        process = self._next_process or self._processes.start()
        self._next_process = None
        with process, tracking_progress(cancelled=cancelled):
            try:
                return process.call(_check_file, file, exercise.name, seconds=SECONDS)
            except UserError as error:
                return Verdict([Finding("runs", False, f"{file.name}: {error}")])

    def train(self, exercise: Exercise, file: Path | None) -> History:
        """Make the exercise's run in a process of its own, with a file or the reference answer."""
        with self._processes.start() as process:
            return process.call(history_of, exercise, file, seconds=_TRAINING_SECONDS)


@lru_cache(maxsize=1)  # The app asks twenty times a second, and the names seldom change.
def _files_among(folder: Path, names: frozenset[str]) -> dict[str, Path]:
    """Each exercise's file, in a folder that has these entries."""
    visible = sorted(name for name in names if not name.startswith("."))
    files = {}
    for exercise in EXERCISES.values():
        chosen = exercise.file_name
        if chosen not in names:
            renamed = (name for name in visible if exercise_of_file(name) == exercise)
            chosen = next(renamed, chosen)
        files[exercise.name] = folder / chosen
    return files


def _version(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    # An editor may save by renaming a new file, which can have the same time and size.
    return status.st_mtime_ns, status.st_size, status.st_ino


def _check_file(file: Path, exercise: str) -> Verdict:
    return check(file, exercise=exercise)
