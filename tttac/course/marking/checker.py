"""Checking a student's answers in another process, each on a new copy of the student's files."""

import errno
import re
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from tttac.course.checks.verdict import Verdict
from tttac.course.exercises import Exercise
from tttac.course.marking.hand_ins import HandIn, without_controls
from tttac.course.marking.results import ExerciseMark
from tttac.storage.files import explained
from tttac.support.errors import UserError
from tttac.usercode.limits import check_file_sizes
from tttac.usercode.process import ProcessFactory, UserProcess


class AnswerChecker:
    """Checks answers of one student. It keeps its process for as long as that is harmless.

    An answer can change its process in ways that nothing detects. So an answer that fails after
    another one is checked again in a new process, and only that result counts.
    """

    def __init__(self, hand_in: HandIn, factory: ProcessFactory, timeout: float) -> None:
        self._hand_in = hand_in
        self._factory = factory
        self._timeout = timeout
        self._process: UserProcess | None = None
        self._folders = ExitStack()

    def mark(self, answer: PurePosixPath, exercise: Exercise) -> ExerciseMark:
        if self._process:
            mark = self._check(self._process, answer, exercise)
            if mark.ok:
                return mark
            self.close()
        self._process = self._factory.start()
        return self._check(self._process, answer, exercise)

    def close(self) -> None:
        """The process ends first, because Windows cannot delete a folder that is in use."""
        if self._process:
            self._process.close()
        self._process = None
        self._folders.close()

    def _check(
        self, process: UserProcess, answer: PurePosixPath, exercise: Exercise
    ) -> ExerciseMark:
        temporary = tempfile.TemporaryDirectory(prefix="tttac-", ignore_cleanup_errors=True)
        scratch_folder = Path(self._folders.enter_context(temporary)).resolve()
        copy = scratch_folder / "hand-in"
        with explained("write in", scratch_folder):  # A full disk must not cost a student marks.
            _write_copy(self._hand_in, copy)

        def watch() -> None:
            if sys.platform == "win32":
                check_file_sizes(scratch_folder)

        arguments = (copy / answer, exercise.name, scratch_folder)
        try:
            verdict, is_reusable = process.call(
                _check_answer, *arguments, seconds=self._timeout, watch=watch
            )
        except UserError as error:
            self.close()
            message = f"{answer.name} could not be checked ({error})."
            return ExerciseMark(0.0, False, _repeatable(message, scratch_folder))
        if not is_reusable:
            self.close()

        findings = verdict.faults or verdict.findings
        message = "\n".join(finding.message for finding in findings)
        return ExerciseMark(verdict.score, verdict.ok, _repeatable(message, scratch_folder))


def _check_answer(file: Path, exercise: str, scratch_folder: Path) -> tuple[Verdict, bool]:
    """This runs in the answer's process. The import is here because it loads torch."""
    from tttac.course.marking.answer_process import check_answer

    return check_answer(file, exercise, scratch_folder)


def _write_copy(hand_in: HandIn, folder: Path) -> None:
    for path, content in hand_in.files.items():
        target = folder / path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        except OSError as error:
            # Any other error comes from the file's name. The check reports it, if it matters.
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE):
                raise


def _repeatable(message: str, scratch_folder: Path) -> str:
    """Remove what differs from run to run: the temporary folder and the addresses of objects."""
    message = message.replace(scratch_folder.name, "tttac")
    message = re.sub(r" at 0x[0-9a-fA-F]+", "", message)
    return "\n".join(without_controls(line) for line in message.splitlines())
