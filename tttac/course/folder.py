"""A student's folder of exercises. Importing this does not import torch."""

import os
from pathlib import Path
from typing import Self

from tttac.course.check import check, not_begun
from tttac.course.checks.verdict import Finding, Verdict
from tttac.course.exercises import EXERCISES, Exercise, exercise_of_file
from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path
from tttac.usercode.process import ProcessFactory

SECONDS = 5
"""The processor time for one check. A right answer needs a small part of it."""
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
        self._checked_versions: dict[str, tuple[int, int] | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._processes.__exit__()

    def file_of(self, exercise: Exercise) -> Path:
        """The exercise's usual file, or else the student's renamed one, such as ann_10_gae.py."""
        usual = self.path / exercise.file_name
        if os.path.lexists(usual):
            return usual
        visible = sorted(self.path.glob("[!.]*"))
        return next((file for file in visible if exercise_of_file(file) == exercise), usual)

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
        checked = self._checked_versions
        return [
            exercise
            for name, exercise in EXERCISES.items()
            if name not in checked or checked[name] != self._version(exercise)
        ]

    def _version(self, exercise: Exercise) -> tuple[int, int] | None:
        try:
            status = self.file_of(exercise).stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def check(self, exercise: Exercise) -> Verdict:
        self._checked_versions[exercise.name] = self._version(exercise)
        file = self.file_of(exercise)
        if self._is_as_given(file, exercise):
            return Verdict([not_begun(part) for part in exercise.parts])
        with self._processes.start() as process:
            try:
                return process.call(_check_file, file, exercise.name, seconds=SECONDS)
            except UserError as error:
                return Verdict([Finding("runs", False, f"{file.name}: {error}")])

    @staticmethod
    def _is_as_given(file: Path, exercise: Exercise) -> bool:
        """Such a file needs no process, so a new course opens at once."""
        try:
            return file.is_file() and file.read_text("utf-8") == exercise.starter
        except (OSError, UnicodeDecodeError):
            return False


def _check_file(file: Path, exercise: str) -> Verdict:
    return check(file, exercise=exercise)
