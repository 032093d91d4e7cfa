"""The Course tab: read an exercise, save an answer, see the verdict, and move on."""

from collections import Counter
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.geometry import clamp

from tttac.course.checks.verdict import NOT_BEGUN
from tttac.course.exercises import EXERCISES, Exercise
from tttac.course.folder import CourseFolder
from tttac.support.errors import UserError, printable
from tttac.ui.course import texts
from tttac.ui.course.checker import CheckBegan, CheckedFile, CheckEnded, Checker
from tttac.ui.course.editor import edit
from tttac.ui.course.exercise_list import ExerciseList
from tttac.ui.course.training import Curves, compared_run
from tttac.ui.keys import extra, key
from tttac.ui.messages import ExerciseRunRequested
from tttac.ui.pane import Pane
from tttac.ui.preload import preload_torch
from tttac.ui.state import Shared
from tttac.ui.widgets.text import KEY, MUTED, PlainLabel, line, set_border_text, short_path

_IN_ORDER = list(EXERCISES.values())
_WIDE = 120
_CANNOT_TRAIN = (NOT_BEGUN, "missing", "runs")


def _import_torch() -> None:
    """The first run then starts sooner. The checks have their own torch, in another process."""
    preload_torch()
    import torch  # noqa: F401


class CourseTab(Pane):
    BINDINGS = [
        key("e", "edit", "Edit", "Open the exercise's file in your editor"),
        key("h", "hint", "Hint", "Show the next hint; after the last one, hide them"),
        key("c", "train", "Train", "Train with your answer, beside the previous exercise's curve"),
        key(
            "i", "switch_page", "Checks", "Show every check in detail, or the exercise's text again"
        ),
        key("right", "select(1)", "Exercise", "Go to the next exercise; ← goes back", display="←→"),
        key("down", "scroll('down')", "Scroll", "Scroll the text down; ↑ goes up", display="↑↓"),
        extra("enter", "go_on", "Go to the next exercise that is not done"),
        extra("r", "check_again", "Check it again, and write any file that is missing"),
        extra("escape", "hide_hint", "Hide the hint"),
        Binding("left", "select(-1)", show=False),
        Binding("up", "scroll('up')", show=False),
        Binding("pagedown,space", "scroll('page_down')", show=False),
        Binding("pageup", "scroll('page_up')", show=False),
        Binding("home", "scroll('home')", show=False),
        Binding("end", "scroll('end')", show=False),
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        assert shared.course is not None
        self.folder = CourseFolder(shared.course)
        self.answers: dict[Exercise, CheckedFile] = {}
        self.exercise = _IN_ORDER[0]
        self._checker = Checker(self.folder, self.post_message)
        self._curves = Curves(self.folder)
        self._being_checked: Exercise | None = None
        self._is_warm = False
        self._is_chosen = False  # Until the user acts, the first unfinished exercise is shown.
        self._shows_checks = False
        self._hint_numbers: Counter[Exercise] = Counter()  # 0 while no hint is shown

        self._list = ExerciseList()
        self._page = VerticalScroll(PlainLabel(), id="course-page", can_focus=False)
        self._hint = PlainLabel(id="hint", classes="panel")
        self._verdict = PlainLabel(id="verdict", classes="panel")

    def compose(self) -> ComposeResult:
        yield self._list
        yield Vertical(self._page, self._hint, self._verdict)

    def on_mount(self) -> None:
        self._checker.start()
        self.redraw()

    def close(self) -> None:
        self._checker.stop()

    # The checker reports here.

    def on_checker_warmed_up(self) -> None:
        self._is_warm = True
        self.in_background("torch", lambda _: _import_torch(), lambda _: None)
        self.redraw()

    def on_check_began(self, event: CheckBegan) -> None:
        self._being_checked = event.exercise
        if event.was_saved:
            self._select(event.exercise)
            self.app.clear_notifications()  # They would cover the verdict.
        self.redraw()

    def on_check_ended(self, event: CheckEnded) -> None:
        self._being_checked = None
        self.answers[event.exercise] = event.answer
        if event.answer.verdict.ok:
            self._hint_numbers[event.exercise] = 0
        if not self._is_chosen:
            unfinished = self._unfinished()
            self.exercise = unfinished[0] if unfinished else _IN_ORDER[-1]
        self.redraw()

    def _unfinished(self) -> list[Exercise]:
        checked = [exercise for exercise in _IN_ORDER if exercise in self.answers]
        return [exercise for exercise in checked if not self.answers[exercise].verdict.ok]

    def _following(self) -> Exercise | None:
        """The next exercise that is not known to be done. After the last comes the first."""
        number = self.exercise.number
        for exercise in _IN_ORDER[number:] + _IN_ORDER[: number - 1]:
            if exercise not in self.answers or not self.answers[exercise].verdict.ok:
                return exercise
        return None

    # Drawing

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self._list.show(self.answers, self.exercise, is_wide=self.app.size.width >= _WIDE)
        answer = self.answers.get(self.exercise)
        self._show_page(answer)
        self._show_hint()
        self._show_verdict(answer)

    def _show_page(self, answer: CheckedFile | None) -> None:
        title = f"{self.exercise.number}. {self.exercise.title}"
        if answer and self._shows_checks:
            title += ": every check"
            text = texts.every_finding(answer)
        else:
            text = texts.exercise_text(self.exercise, answer)
        file = short_path(str(Path(*answer.file.parts[-2:]))) if answer else ""
        set_border_text(self._page, line(title, (f"  {file}", f"not bold {MUTED}")))
        self._page.query_one(PlainLabel).update(text)

    def _show_hint(self) -> None:
        number = self._hint_numbers[self.exercise]
        self._hint.display = number > 0
        if number > 0:
            hints = self.exercise.hints
            next_step = " next hint" if number < len(hints) else " hides it"
            set_border_text(
                self._hint, f"Hint {number} of {len(hints)}", line(("h", KEY), next_step)
            )
            self._hint.update(hints[number - 1])

    def _show_verdict(self, answer: CheckedFile | None) -> None:
        self._verdict.display = not (answer and self._shows_checks)
        kind = ""
        subtitle = line()
        if answer is None:
            title = "Checking…"
            text = line("Your saved answers are being checked.")
        else:
            kind, title, text = texts.verdict_text(answer, self._following())
            if kind == "wrong":
                subtitle = line(("h", KEY), " hint  ", ("i", KEY), " every check")
        if self._being_checked == self.exercise:
            kind = "outdated"
            title = "Checking…"
        if not self._is_warm:
            subtitle = line(("loading PyTorch for the checks…", "$accent"))
        self._verdict.set_classes(f"panel {kind}")
        set_border_text(self._verdict, title, subtitle)
        self._verdict.update(text)

    # The keys call these.

    def on_key(self) -> None:
        self._is_chosen = True

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("exercise"):
            self._select(EXERCISES[name])

    def _select(self, exercise: Exercise) -> None:
        self._is_chosen = True
        if exercise != self.exercise:
            self.exercise = exercise
            self._shows_checks = False
            self._page.scroll_home(animate=False)
            self.redraw()

    def action_select(self, change: int) -> None:
        index = self.exercise.number - 1 + change
        self._select(_IN_ORDER[clamp(index, 0, len(_IN_ORDER) - 1)])

    def action_go_on(self) -> None:
        self._select(self._following() or self.exercise)

    def action_scroll(self, direction: str) -> None:
        getattr(self._page, f"scroll_{direction}")(animate=False)

    def action_switch_page(self) -> None:
        self._shows_checks = not self._shows_checks
        self._page.scroll_home(animate=False)
        self.redraw()

    def action_hint(self) -> None:
        number = self._hint_numbers[self.exercise] + 1
        self._hint_numbers[self.exercise] = number % (len(self.exercise.hints) + 1)
        self._show_hint()

    def action_hide_hint(self) -> None:
        self._hint_numbers[self.exercise] = 0
        self._show_hint()

    def action_check_again(self) -> None:
        self.folder.write_missing()
        self.folder.mark_changed(self.exercise)

    def action_edit(self) -> None:
        file = self.folder.file_of(self.exercise)
        if not file.exists():
            self.folder.write_missing()
        answer = self.answers.get(self.exercise)
        edit(self.app, file, texts.line_to_edit(answer) if answer else 1)

    def action_train(self) -> None:
        answer = self.answers.get(self.exercise)
        if answer is None or self._being_checked == self.exercise:
            raise UserError("this answer is still being checked")
        if any(fault.check in _CANNOT_TRAIN for fault in answer.verdict.faults):
            name = printable(answer.file.name)
            raise UserError(f"{name} must be complete, and must run, before it can train")
        run = compared_run(self.exercise, self.answers, self._curves)
        self.post_message(ExerciseRunRequested(run))
