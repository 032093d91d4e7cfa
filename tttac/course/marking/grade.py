"""Marking every student's answer to every exercise, each in a process of its own."""

import errno
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

import psutil

from tttac.course.checks.verdict import Verdict
from tttac.course.exercises import EXERCISES, Exercise, exercise_named
from tttac.course.marking.hand_ins import HandIn, is_starter, without_controls
from tttac.course.marking.layouts import find_hand_ins
from tttac.course.marking.results import ExerciseMark, Grades, StudentMarks
from tttac.learning.settings import Spec
from tttac.storage.files import explained
from tttac.support.errors import UserError, check_type
from tttac.support.progress import report, tracking_progress
from tttac.support.tables import short_list
from tttac.usercode.limits import MEMORY_LIMIT, POLL_SECONDS
from tttac.usercode.process import CAN_FORK, ProcessFactory

Progress = Callable[[float, str], object]
DEFAULT_TIMEOUT = 5.0
_TIMEOUT = Spec(float, "Processor seconds for one answer", span=(0.1, 86_400))


def grade(
    folder: str | os.PathLike[str],
    exercises: str | Iterable[str] | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Grades:
    """Mark a folder or a zip of students. This runs their code with your rights.

    A student is a subfolder or a zip, or is named as in a download from Moodle or Canvas.
    `exercises` are those that were set, and are all thirteen by default. `timeout` is the
    processor time for one answer, in seconds. `progress` gets the share done and a student's name.
    """
    check_type("progress", progress, Callable | None, "a function")  # type: ignore[arg-type]
    timeout = _TIMEOUT.read("timeout", timeout)
    chosen = choose_exercises(exercises)
    hand_ins, ignored = find_hand_ins(folder)
    return Grades(mark_students(hand_ins, chosen, progress, timeout), ignored)


def choose_exercises(given: str | Iterable[str] | None) -> list[Exercise]:
    """Read "gae, ppo", ["gae", "ppo"] or "1-4". The result is in the order of the course."""
    in_order = list(EXERCISES.values())
    if given is None:
        return in_order
    check_type("exercises", given, Iterable, "text or a list of names")
    text = given if isinstance(given, str) else ",".join(map(str, given))
    chosen = set()
    for entry in re.split(r"[,;\n]", text):
        with suppress(UserError):  # One name may have a space in it, as "TD error" has.
            chosen.add(exercise_named(entry))
            continue
        for word in re.sub(r"\s*[-–]\s*", "-", entry).split():
            if numbers := re.fullmatch(r"(\d+)-(\d+)", word):
                first, last = sorted(exercise_named(number).number for number in numbers.groups())
                chosen.update(in_order[first - 1 : last])
            else:
                chosen.add(exercise_named(word))
    if not chosen:
        raise UserError(f"no exercise was named: choose from {', '.join(EXERCISES)}")
    return [exercise for exercise in in_order if exercise in chosen]


def mark_students(
    hand_ins: list[HandIn],
    exercises: list[Exercise],
    progress: Progress | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[StudentMarks]:
    """Several answers are checked at once, and a thread waits for the process of each."""
    stop = threading.Event()
    preload = ["tttac.course.marking.answer_process"]
    if CAN_FORK:
        preload.append("tttac.course.marking.warm_up")

    def mark_in_thread(hand_in: HandIn, exercise: Exercise) -> ExerciseMark:
        with tracking_progress(cancelled=stop.is_set):
            return _mark(hand_in, exercise, factory, timeout)

    students: list[StudentMarks] = []
    with ProcessFactory(preload) as factory:
        threads = ThreadPoolExecutor(_processes_at_once())
        try:
            jobs = []
            for hand_in in hand_ins:
                jobs.append([threads.submit(mark_in_thread, hand_in, each) for each in exercises])
            for hand_in, futures in zip(hand_ins, jobs, strict=True):
                marks = {}
                for exercise, future in zip(exercises, futures, strict=True):
                    while wait([future], POLL_SECONDS).not_done:
                        report()
                    marks[exercise.name] = future.result()
                    if progress:
                        done = len(students) + len(marks) / len(exercises)
                        progress(done / len(hand_ins), hand_in.name)
                students.append(StudentMarks.of(hand_in, marks))
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)
    return students


def _processes_at_once() -> int:
    """One for each core, if the memory is enough for each of them to reach its limit."""
    room: int = psutil.virtual_memory().available // MEMORY_LIMIT
    return max(min(os.cpu_count() or 1, room), 1)


def _mark(
    hand_in: HandIn, exercise: Exercise, factory: ProcessFactory, timeout: float
) -> ExerciseMark:
    candidates = hand_in.candidates(exercise)
    if not candidates:
        causes = hand_in.problems[:3]
        return ExerciseMark(0.0, False, " ".join([f"{exercise.file_name} is missing.", *causes]))

    answer, *others = candidates
    if is_starter(hand_in.files[answer], exercise):
        mark = ExerciseMark(0.0, False, f"{answer.name} is untouched: it is the starter file.")
    else:
        mark = _check_apart(hand_in, answer, exercise, factory, timeout)
    if others:
        passed_over = short_list([str(path) for path in others], most=3)
        mark = replace(mark, message=f"{mark.message}\n{answer} was marked, and not {passed_over}.")
    return replace(mark, file=str(answer))


def _check_apart(
    hand_in: HandIn,
    answer: PurePosixPath,
    exercise: Exercise,
    factory: ProcessFactory,
    timeout: float,
) -> ExerciseMark:
    """Check an answer in a new process, on a new copy of the student's files."""
    with tempfile.TemporaryDirectory(prefix="tttac-", ignore_cleanup_errors=True) as temporary:
        scratch_folder = Path(temporary).resolve()
        copy = scratch_folder / "hand-in"
        with explained("write in", scratch_folder):  # A full disk must not cost a student marks.
            _write_copy(hand_in, copy)
        with factory.start() as process:
            try:
                verdict = process.call(
                    _check_answer, copy / answer, exercise.name, scratch_folder, seconds=timeout
                )
            except UserError as error:
                message = f"{answer.name} could not be checked ({error})."
                return ExerciseMark(0.0, False, _repeatable(message, scratch_folder))

    findings = verdict.faults or verdict.findings
    message = "\n".join(finding.message for finding in findings)
    return ExerciseMark(verdict.score, verdict.ok, _repeatable(message, scratch_folder))


def _check_answer(file: Path, exercise: str, scratch_folder: Path) -> Verdict:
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
