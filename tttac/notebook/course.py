"""What the cells of the course's notebook call."""

import base64
import hashlib
import io
import os
import re
import weakref
import zipfile
from itertools import count
from pathlib import Path
from typing import Any

import tttac
from tttac.course.checks.verdict import Verdict
from tttac.course.exercises import EXERCISES, Exercise, exercise_named
from tttac.course.folder import CourseFolder
from tttac.course.training import training_settings
from tttac.notebook import markup
from tttac.notebook.live import LiveOutput
from tttac.notebook.markup import Html, card, coloured, heading, note, prose, table, tag
from tttac.storage.files import explained, write_atomically
from tttac.support.errors import UserError, check_type, quoted
from tttac.support.notebook import notebook_shell

_WRITTEN = ".written-by-notebook"  # a digest of each text that a cell has saved
_LINK_STYLE = f"color:{markup.X};text-decoration:underline"
_ZIP_COMMENT = b"Answers to the course of tttac"


class Course:
    """Making one adds `%%exercise FILE`, which saves the rest of its cell and checks it."""

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        shell = notebook_shell()
        if shell is None:
            raise UserError("Course is for a notebook: in a terminal, run tttac course FOLDER")
        self._work = CourseFolder(folder)
        self._verdicts: dict[str, Verdict] = {}
        weakref.finalize(self, self._work.close)
        shell.register_magic_function(self._run_cell, "cell", "exercise")

    def _run_cell(self, line: str, cell: str) -> Verdict:
        exercise = exercise_named(line)
        remark = self._save(exercise, cell.rstrip() + "\n")
        if remark:
            _show(note(remark))
        return self.check(exercise.name)

    def _save(self, exercise: Exercise, text: str) -> str:
        """Write the file without losing any work, and return what the student should be told."""
        path = self._work.file_of(exercise)
        digests = self._work.path / _WRITTEN
        new = text.encode()
        starter = exercise.starter.encode()
        remark = ""
        with explained("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            old = path.read_bytes().replace(b"\r\n", b"\n") if path.exists() else starter
            if new == starter != old:
                return f"This cell is not begun, so the work in {path.name} is kept and checked."
            is_from_a_cell = digests.exists() and _digest(old) in digests.read_bytes()
            if old not in (starter, new) and not is_from_a_cell:
                names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
                backup = next(name for name in names if not os.path.lexists(name))
                write_atomically(backup, old)
                remark = f"{path.name} was written elsewhere. That version is now {backup.name}."
            write_atomically(path, new)
            if old != new:
                with digests.open("ab") as file:
                    file.write(_digest(new) + b"\n")
        return remark

    def check(self, name: str) -> Verdict:
        """Check an exercise's file in a process of its own, where an endless loop does no harm."""
        exercise = exercise_named(name)
        self._verdicts[exercise.name] = self._work.check(exercise)
        return self._verdicts[exercise.name]

    def _latest_verdict(self, exercise: Exercise) -> Verdict:
        if exercise in self._work.changed() or exercise.name not in self._verdicts:
            return self.check(exercise.name)
        return self._verdicts[exercise.name]

    def train(self, name: str, **settings: Any) -> "tttac.Trained | None":
        """Train with an answer, even a wrong one. `settings` are any that `tttac.train` takes.

        A failure is shown and not raised, so that "Run all" reaches the last cell.
        """
        exercise = exercise_named(name)
        file = self._work.file_of(exercise)
        verdict = self._latest_verdict(exercise) if file.exists() else None
        if verdict is None or not verdict.score:
            _show(note(f"An agent will learn here once your answer in {file.name} works."))
            return None
        run = training_settings(exercise, file)
        arguments: dict[str, Any] = {"games": run.games, **run.settings, **settings}
        try:
            return tttac.train(**arguments)
        except UserError as error:
            _show(prose(coloured("Training stopped: ", markup.BAD), str(error)))
            return None

    def hand_in(self, name: str = "") -> None:
        """Zip the answers as NAME.zip. `tttac grade` takes the zip's name for the student's."""
        check_type("name", name, str, "text")
        stem = " ".join(re.sub(r"[^\w'-]", " ", name.strip().removesuffix(".zip")).split())
        path = self._work.path / f"{stem or 'answers'}.zip"
        if os.path.lexists(path) and not _is_a_hand_in(path):
            raise UserError(f"{quoted(path.name)} is another file: move it, or give another name")

        rows = []
        data = io.BytesIO()
        with explained("write", path), zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.comment = _ZIP_COMMENT
            for exercise in EXERCISES.values():
                file = self._work.file_of(exercise)
                state = note("its cell has not run")
                if file.is_file():
                    archive.writestr(exercise.file_name, file.read_bytes())
                    state = _state(self._latest_verdict(exercise))
                rows.append([exercise.file_name, exercise.title, state])
        write_atomically(path, data.getvalue())

        address = f"data:application/zip;base64,{base64.b64encode(data.getvalue()).decode()}"
        link = tag("a", path.name, href=address, download=path.name, style=_LINK_STYLE)
        _show(heading("Hand in ", link), note(f"It is saved as {path}"), table([], rows))


def _show(*parts: Html) -> None:
    LiveOutput().show(card(*parts))


def _digest(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()


def _is_a_hand_in(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _ZIP_COMMENT
    except (OSError, zipfile.BadZipFile):
        return False


def _state(verdict: Verdict) -> Html:
    if verdict.untouched:
        return note("not begun")
    return coloured("done", markup.GOOD) if verdict.ok else coloured("wrong", markup.BAD)
