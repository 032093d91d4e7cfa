"""The marks, and their forms as a table, JSON, CSV, feedback and Gradescope's results."""

import csv
import io
import textwrap
from dataclasses import asdict, dataclass
from typing import Any, Self

from tttac.course.exercises import EXERCISES
from tttac.course.marking.hand_ins import HandIn
from tttac.support.notebook import as_html
from tttac.support.tables import aligned, csv_text, short_list


@dataclass(frozen=True)
class ExerciseMark:
    score: float
    """From 0 to 1."""
    ok: bool
    message: str
    file: str | None = None
    """The file that was marked, or None if there was none."""


@dataclass(frozen=True)
class StudentMarks:
    name: str
    exercises: dict[str, ExerciseMark]
    site: str | None
    identifier: str | None
    """The student's number on Moodle or Canvas, if the files' names give it."""
    late: bool
    problems: list[str]
    """The files that could not be read, and why."""

    @classmethod
    def of(cls, hand_in: HandIn, marks: dict[str, ExerciseMark]) -> Self:
        problems = hand_in.problems[:10]
        if len(hand_in.problems) > 10:
            problems.append(f"{len(hand_in.problems) - 10:,} more files were left out.")
        return cls(hand_in.name, marks, hand_in.site, hand_in.identifier, hand_in.late, problems)

    @property
    def score(self) -> float:
        """The mean over the exercises that were set."""
        return sum(mark.score for mark in self.exercises.values()) / len(self.exercises)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "score": self.score,
            "exercises": {name: asdict(mark) for name, mark in self.exercises.items()},
            "id": self.identifier,
            "late": self.late,
            "problems": self.problems,
        }

    def feedback(self) -> str:
        """The text to give back to the student."""
        paragraphs = [f"{self.name}: {self.score:.1%}", *self.problems]
        for name, mark in self.exercises.items():
            exercise = EXERCISES[name]
            lines = [f"{exercise.number}. {exercise.title} ({name}): {mark.score:.0%}"]
            for line in mark.message.splitlines():
                lines += textwrap.wrap(line, 88, initial_indent="   ", subsequent_indent="   ")
            paragraphs.append("\n".join(lines))
        return "\n\n".join(paragraphs) + "\n"

    def to_gradescope(self) -> dict[str, Any]:
        """The contents of results.json. Each exercise is worth one point."""
        tests = []
        for name, mark in self.exercises.items():
            test = {
                "name": name,
                "number": str(EXERCISES[name].number),
                "score": mark.score,
                "max_score": 1,
                "status": "passed" if mark.ok else "failed",
                "output": mark.message,
                "output_format": "text",
            }
            tests.append(test)
        return {
            "score": round(sum(mark.score for mark in self.exercises.values()), 6),
            "output": "\n".join(self.problems),
            "output_format": "text",
            "tests": tests,
        }


@dataclass(frozen=True, repr=False)
class Grades:
    """What `tttac.grade` returns."""

    students: list[StudentMarks]
    """In the order of their names."""
    ignored: list[str]
    """The files in the folder that belong to no student."""

    @property
    def exercises(self) -> list[str]:
        return list(self.students[0].exercises)

    def to_json(self) -> dict[str, Any]:
        students = [student.to_json() for student in self.students]
        return {"students": students, "ignored": self.ignored}

    def to_csv(self) -> str:
        """A row for each student, with the columns that their site needs for an upload."""
        sites = {student.site for student in self.students}
        rows = []
        for student in self.students:
            row = _site_columns(student, sites)
            row["name"] = csv_text(student.name)
            row["score"] = round(student.score, 6)
            for name, mark in student.exercises.items():
                row[name] = mark.score
            rows.append(row)
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()

    def _rows(self) -> list[list[str]]:
        """Each student's name, score and marks in per cent."""
        rows = []
        for student in self.students:
            name = f"{student.name} (late)" if student.late else student.name
            marks = student.exercises.values()
            cells = [f"{100 * mark.score:.0f}" if mark.file else "-" for mark in marks]
            rows.append([name, f"{student.score:.1%}", *cells])
        return rows

    def text(self, width: int = 88) -> str:
        """The table. If the exercises' names do not fit, their numbers head the columns."""
        lines = aligned([["name", "score", *self.exercises], *self._rows()])
        key = "Marks are in per cent, and - means that there is no file."
        if len(lines[0]) > width:
            numbers = {name: EXERCISES[name].number for name in self.exercises}
            lines = aligned([["name", "score", *numbers.values()], *self._rows()], gap=1)
            key += " " + ", ".join(f"{number}\xa0{name}" for name, number in numbers.items())
        lines += ["", textwrap.fill(key, width).replace("\xa0", " ")]
        for student in self.students:
            if student.problems:
                lines.append(textwrap.fill(f"{student.name}: {student.problems[0]}", width))
        if self.ignored:
            lines.append(textwrap.fill(f"Not a student: {short_list(self.ignored)}", width))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()

    _repr_html_ = as_html


def _site_columns(student: StudentMarks, sites: set[str | None]) -> dict[str, object]:
    """The columns by which Moodle or Canvas finds the student, and the grade out of 100."""
    columns: dict[str, object] = {}
    if "canvas" in sites:
        identifier = student.identifier if student.site == "canvas" else None
        columns["Student"] = csv_text(student.name)
        columns["ID"] = identifier
        columns |= dict.fromkeys(["SIS User ID", "SIS Login ID", "Section"])
    if "moodle" in sites:
        identifier = student.identifier if student.site == "moodle" else None
        columns["Identifier"] = f"Participant {identifier}" if identifier else None
        columns["Last modified (grade)"] = None
    if columns:
        columns["Grade"] = round(100 * student.score, 2)
    return columns
