"""The thirteen exercises, each with a mark that says how far it is."""

from collections.abc import Mapping

from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from tttac.course.exercises import EXERCISES, Exercise
from tttac.ui.course.checker import CheckedFile
from tttac.ui.widgets.text import MUTED, line, set_border_text

_SELECTED = "bold $background on $primary"
_IN_FIRST_ROW = 7


class ExerciseList(Static):
    """A column of titles in a wide terminal. In a narrow one, it is two rows of names."""

    auto_links = False

    def show(
        self, answers: Mapping[Exercise, CheckedFile], selected: Exercise, is_wide: bool
    ) -> None:
        done = sum(answer.verdict.ok for answer in answers.values())
        progress = f"{done} of {len(EXERCISES)} done"
        entries = []
        for exercise in EXERCISES.values():
            mark, colour = _mark(answers.get(exercise))
            label = f"{exercise.number:2} {exercise.title:27}" if is_wide else exercise.name
            style = _SELECTED if exercise == selected else ""
            entry = line((mark, colour), " ", (label, style))
            entries.append(entry.stylize(Style.from_meta({"exercise": exercise.name})))

        if is_wide:
            set_border_text(self, progress, "← → choose")
            bar = line(("━━" * done, "$success"), ("┄┄" * (len(entries) - done), MUTED))
            rows = [line("   ", bar), line(), *entries]
        else:
            first = Content(" ").join(entries[:_IN_FIRST_ROW])
            second = Content(" ").join(entries[_IN_FIRST_ROW:])
            room = first.cell_length - second.cell_length
            rows = [first, line(second, (progress.rjust(room), "bold"))]
        self.update(Content("\n").join(rows))


def _mark(answer: CheckedFile | None) -> tuple[str, str]:
    if answer is None:
        return "…", MUTED
    if answer.verdict.ok:
        return "✓", "bold $success"
    if answer.verdict.untouched:
        return "○", MUTED
    return "✗", "bold $error"
