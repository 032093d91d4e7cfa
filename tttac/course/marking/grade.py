"""Marking every student's answer to every exercise, in processes that no two students share."""

import os
import re
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace

import psutil

from tttac.course.exercises import EXERCISES, Exercise, exercise_named
from tttac.course.marking.checker import AnswerChecker
from tttac.course.marking.hand_ins import HandIn, is_starter
from tttac.course.marking.layouts import find_hand_ins
from tttac.course.marking.results import ExerciseMark, Grades, StudentMarks
from tttac.learning.settings import Spec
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
        groups = [[exercise] for exercise in exercises]  # A fork is cheap, so each answer has one.
    else:
        groups = [exercises]  # A new Python must import torch, so a student's answers share it.

    def mark_in_thread(hand_in: HandIn, group: list[Exercise]) -> dict[str, ExerciseMark]:
        checker = AnswerChecker(hand_in, factory, timeout)
        with tracking_progress(cancelled=stop.is_set), closing(checker):
            return {exercise.name: _mark(hand_in, exercise, checker) for exercise in group}

    students: list[StudentMarks] = []
    with ProcessFactory(preload) as factory:
        threads = ThreadPoolExecutor(_processes_at_once())
        try:
            jobs = []
            for hand_in in hand_ins:
                jobs.append([threads.submit(mark_in_thread, hand_in, group) for group in groups])
            for hand_in, futures in zip(hand_ins, jobs, strict=True):
                marks = {}
                for future in futures:
                    while wait([future], POLL_SECONDS).not_done:
                        report()
                    marks.update(future.result())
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


def _mark(hand_in: HandIn, exercise: Exercise, checker: AnswerChecker) -> ExerciseMark:
    candidates = hand_in.candidates(exercise)
    if not candidates:
        causes = hand_in.problems[:3]
        for path in hand_in.files:
            if path.name.lower().startswith(exercise.file_name.removesuffix("py")):
                causes.append(f"{path.name} was not marked, because it is not a .py file.")
        return ExerciseMark(0.0, False, " ".join([f"{exercise.file_name} is missing.", *causes]))

    answer, *others = candidates
    if is_starter(hand_in.files[answer], exercise):
        mark = ExerciseMark(0.0, False, f"{answer.name} is untouched: it is the starter file.")
    else:
        mark = checker.mark(answer, exercise)
    if others:
        passed_over = short_list([str(path) for path in others], most=3)
        mark = replace(mark, message=f"{mark.message}\n{answer} was marked, and not {passed_over}.")
    return replace(mark, file=str(answer))
