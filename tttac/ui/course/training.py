"""Asking the Train tab for a run with the student's answer, and a curve to compare it with."""

from collections.abc import Mapping
from functools import partial

from tttac.course.exercises import Exercise
from tttac.course.folder import CourseFolder
from tttac.course.training import compared_with, training_settings
from tttac.learning.settings import SPECS
from tttac.storage.history import History
from tttac.ui.course.checker import CheckedFile
from tttac.ui.messages import ComparedRun


class Curves:
    """The histories of the runs that others are compared with. Each is computed once."""

    def __init__(self, folder: CourseFolder) -> None:
        self._folder = folder
        self._histories: dict[tuple[Exercise, str | None], History] = {}

    def of(self, exercise: Exercise, answer: CheckedFile | None) -> History:
        """Without an answer, the reference answer trains. This takes seconds."""
        key = (exercise, answer.text if answer else None)
        if key not in self._histories:
            self._histories[key] = self._folder.train(exercise, answer.file if answer else None)
        return self._histories[key]


def compared_run(
    exercise: Exercise, answers: Mapping[Exercise, CheckedFile], curves: Curves
) -> ComparedRun:
    settings, games = training_settings(exercise, answers[exercise].file)
    choices = {"code": str(settings.pop("code"))}
    choices |= {name: SPECS[name].format(value) for name, value in settings.items()}

    other = compared_with(exercise)
    answer = answers.get(other)
    if other == exercise or answer is None or not answer.verdict.ok:
        answer = None
    whose = "yours" if answer else "reference"
    return ComparedRun(
        choices,
        games,
        label=f"{exercise.name} (yours)",
        reference_label=f"{other.name} ({whose})",
        reference_history=partial(curves.of, other, answer),
    )
