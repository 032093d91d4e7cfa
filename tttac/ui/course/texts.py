"""What the Course tab says about an exercise. A user's text goes in as plain text."""

import re

from textual.content import Content
from textual.highlight import highlight

from tttac.course.checks.verdict import NOT_BEGUN, Finding
from tttac.course.exercises import Exercise
from tttac.support.errors import printable
from tttac.ui.course.checker import CheckedFile
from tttac.ui.widgets.text import KEY, MUTED, line

_DOCSTRING = re.compile(r'\s*""".*?"""\s*\n', re.DOTALL)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_ERROR_AFTER_FIX = re.compile(r"(?<=\.) (?=[^ ,]+\.py, line \d+: )")
_NEW_LINE = Content("\n")


def _safe(text: str) -> str:
    """The text with no character that could control the terminal."""
    return _CONTROL_CHARACTER.sub("�", text.expandtabs(4))


def _code_of(text: str) -> tuple[int, str]:
    """The code below a file's docstring, and the number of its first line."""
    docstring = _DOCSTRING.match(text)
    start = docstring.end() if docstring else 0
    return text.count("\n", 0, start) + 1, text[start:].rstrip()


def exercise_text(exercise: Exercise, answer: CheckedFile | None) -> Content:
    """The explanation as it was given, and then the student's code with its line numbers."""
    _title, explanation = exercise.starter.split('"""')[1].split("\n\n", 1)
    rows = []
    for row in explanation.splitlines():
        is_formula = row.startswith("    ")
        rows.append(line((row, "$primary" if is_formula else "")))
    if answer and answer.text:
        first_number, code = _code_of(answer.text)
        rows.append(line())
        code_rows = highlight(_safe(code), language="python").split(allow_blank=True)
        for number, code_row in enumerate(code_rows, start=first_number):
            rows.append(line((f"{number:2} ", MUTED), code_row))
    return _NEW_LINE.join(rows)


def line_to_edit(answer: CheckedFile) -> int:
    """The line that an error names, or else the first gap, or else the last line."""
    for fault in answer.verdict.faults:
        if named := re.search(rf"{re.escape(answer.file.name)}, line (\d+)", fault.message):
            return int(named[1])
    rows = (answer.text or "").splitlines()
    for number, row in enumerate(rows, start=1):
        if "raise NotImplementedError" in row:
            return number
    return max(len(rows), 1)


def finding_text(finding: Finding) -> Content:
    """The first line gives the fix. Below it are Python's error and the smallest wrong case."""
    message = _ERROR_AFTER_FIX.sub("\n", _safe(finding.message), count=1)
    fix, *details = message.split("\n")
    return _NEW_LINE.join([line((fix, "" if finding.ok else "bold")), *map(line, details)])


def every_finding(answer: CheckedFile) -> Content:
    paragraphs = []
    for finding in answer.verdict.findings:
        mark = ("✓", "bold $success") if finding.ok else ("✗", "bold $error")
        paragraphs.append(line(mark, (f" {finding.check}\n", MUTED), finding_text(finding)))
    return Content("\n\n").join(paragraphs)


def verdict_text(answer: CheckedFile, following: Exercise | None) -> tuple[str, str, Content]:
    """A CSS class, a title, and what to do next. `following` is the next unfinished exercise."""
    verdict = answer.verdict
    name = printable(answer.file.name)
    if answer.text is None:
        advice = line(f"{name} is gone. Press ", ("r", KEY), " to get the exercise again.")
        return "wrong", "✗ No file", advice
    if verdict.untouched:
        advice = line("Press ", ("e", KEY), f" to edit {name}. Each save is checked at once.")
        return "", "Not begun", advice
    if {fault.check for fault in verdict.faults} == {NOT_BEGUN}:
        return "", "Right so far", line(verdict.faults[0].message)
    if not verdict.ok:
        return "wrong", "✗ Not right yet", finding_text(verdict.faults[0])
    advice = line("Press ", ("c", KEY), " to watch it learn")
    if following is None:
        return "right", "✓ Right", line("You have finished the course. ", advice, ".")
    next_step = line(", or ", ("Enter", KEY), f" for exercise {following.number}.")
    return "right", "✓ Right", line(advice, next_step)
