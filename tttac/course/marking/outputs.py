"""The files that `tttac grade` writes. They are all checked before any marking."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tttac.course.marking.hand_ins import HandIn, safe_file_name
from tttac.course.marking.results import Grades
from tttac.storage.files import check_writable, explained, write_atomically
from tttac.support.errors import UserError, quoted

_MOST_NAME_BYTES = 150


@dataclass(frozen=True)
class Outputs:
    csv: Path | None
    feedback: Path | None
    gradescope: Path | None

    def prepare(self, folder: Path, hand_ins: list[HandIn], overwrite: bool) -> None:
        """Refuse whatever cannot be written, and then create the folder for feedback."""
        files = [path for path in (self.csv, self.gradescope) if path]
        targets = [_real(path) for path in (*files, self.feedback) if path]
        if len(set(targets)) < len(targets):
            raise UserError("--csv, --feedback and --gradescope need different paths")
        for target in targets:
            is_beside_students = target.parent == _real(folder) and target.suffix in (
                ".csv",
                ".json",
            )
            if target.is_relative_to(_real(folder)) and not is_beside_students:
                raise UserError(
                    f"cannot write {quoted(target)} among the hand-ins: choose a place outside "
                    f"{quoted(folder)}"
                )

        feedback_files = self._feedback_files(hand_ins)
        for path in files:
            if path.parent != self.feedback:
                _check_file(path, overwrite)
        if self.feedback:
            with explained("create the folder", self.feedback):
                self.feedback.mkdir(parents=True, exist_ok=True)
            for path in [*files, *feedback_files]:
                _check_file(path, overwrite)

    def write(self, hand_ins: list[HandIn], grades: Grades) -> None:
        if self.csv:
            write_atomically(self.csv, grades.to_csv().encode())
        if self.gradescope:
            results = grades.students[0].to_gradescope()
            write_atomically(self.gradescope, json.dumps(results, indent=2).encode())
        for path, student in zip(self._feedback_files(hand_ins), grades.students, strict=False):
            write_atomically(path, student.feedback().encode())

    def _feedback_files(self, hand_ins: list[HandIn]) -> list[Path]:
        if self.feedback is None:
            return []
        files = []
        taken = set()
        for hand_in in hand_ins:
            short_name = hand_in.name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
            stem = safe_file_name(short_name)
            if hand_in.identifier:
                stem += f"_{hand_in.identifier[:20]}"
            if hand_in.site == "moodle":  # Moodle finds the student from a name of this form.
                stem += "_assignsubmission_file_feedback"
            name = f"{stem}.txt"
            number = 1
            while name.casefold() in taken:  # Windows and macOS ignore the case of names.
                number += 1
                name = f"{stem} ({number}).txt"
            taken.add(name.casefold())
            files.append(self.feedback / name)
        return files


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _check_file(path: Path, overwrite: bool) -> None:
    check_writable(path, overwrite)
    with explained("write", path):
        tempfile.TemporaryFile(dir=_real(path).parent).close()
