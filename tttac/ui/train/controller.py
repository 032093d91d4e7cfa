"""The part of the Train tab that starts a run, pauses it, and receives its snapshots."""

import math
from typing import NamedTuple

from textual.reactive import var

from tttac.evaluation.agents import Agent
from tttac.storage.history import History
from tttac.support.errors import UserError
from tttac.ui.dialogs.settings_form import Choices
from tttac.ui.messages import ComparedRun
from tttac.ui.pane import Pane
from tttac.ui.panel import sentence
from tttac.ui.presets import preset_of, watching_pace
from tttac.ui.state import Shared
from tttac.ui.train import run_factories
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.train.trainer import (
    Activity,
    Notice,
    RunEnded,
    RunFactory,
    RunFailed,
    RunProgressed,
    Trainer,
)

_EXERCISE_PACE = 25  # updates a second, at the least. The run then takes about six seconds.
_ENDED = Notice("The run has ended. Press w for the course, or Space to train on.", "success")


class ReferenceCurve(NamedTuple):
    """Another run, whose strength is drawn in grey behind that of the current one."""

    label: str
    history: History | None  # None while that run is still training


class RunPane(Pane):
    """These reactives hold everything that is shown of the run. This class draws nothing."""

    snapshot: var[RunSnapshot | None] = var(None)
    state = var("running", init=False)  # or "paused", or "stopped" by an error
    behind_dialog = var(False, init=False)
    pace = var(math.inf, init=False)
    activity: var[Activity | None] = var(None, always_update=True)
    notices: var[tuple[Notice, ...]] = var((), init=False)
    reference: var[ReferenceCurve | None] = var(None)
    compared: var[ComparedRun | None] = var(None)  # for a run of the course
    preset: var[str | None] = var("calm", bindings=True)
    choices: var[Choices | None] = var(None, bindings=True)  # None for a resumed run
    is_training = var(False, bindings=True)  # running, in view, and not behind a dialog

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.trainer: Trainer | None = None
        self._shown_trainer: Trainer | None = None  # the one whose snapshot is on the screen
        self._in_view = False
        self._watching_pace: float | None = None
        self._start_at_full_speed = False  # The key was pressed before the first run was set up.
        if shared.code:
            self.set_reactive(RunPane.choices, {"code": shared.code})
        shared.trainee = self.trainee

    @property
    def code_file(self) -> str | None:
        """This is only ever a file that the user has named, and never one from a profile."""
        return self.choices.get("code") if self.choices else None

    def trainee(self) -> Agent | None:
        return Agent.of("trainee", self.snapshot.checkpoint) if self.snapshot else None

    def on_mount(self) -> None:
        self._activity_timer = self.set_interval(0.5, self._read_activity, pause=True)
        self.app.screen_change_signal.subscribe(self, self._screen_changed)

    def _screen_changed(self, _screen: object) -> None:
        self.behind_dialog = len(self.app.screen_stack) > 1

    def enter(self) -> None:
        super().enter()
        self._in_view = True
        board = self.shared.board
        if self.snapshot and self.snapshot.settings.board != board:
            self.snapshot = None
        if self.trainer and self.trainer.board == board:
            if self.state == "paused" and _ENDED not in self.notices:
                self.state = "running"
            self.send_view()
        elif self.code_file:
            self.start_new({"code": self.code_file}, "running")
        else:
            self.start(run_factories.latest_on(board, self.shared.device), "running")
        self._activity_timer.resume()
        self._run_or_pause()

    def leave(self) -> None:
        self._in_view = False
        self._activity_timer.pause()
        self._run_or_pause()

    def close(self) -> None:
        if not self.trainer:
            return
        if self.trainer.save_was_requested and not self.trainer.has_started:
            self.shared.unsaved = UserError("no profile was saved: its run had not started yet")
        try:
            self.trainer.close()
        except UserError as error:
            self.shared.unsaved = error
            self.trainer.stop()

    def start(
        self,
        run_factory: RunFactory,
        state: str,
        choices: Choices | None = None,
        compared: ComparedRun | None = None,
    ) -> None:
        """The run that this replaces stays among the autosaves."""
        games = compared.games if compared else math.inf
        board = self.shared.board
        self.trainer = Trainer(board, run_factory, self.post_message, self.trainer, games)
        self.cancel_job("reference")
        self.compared = compared
        self.state = state
        self.notices = ()
        self.choices = choices
        self.send_view()

    def start_new(self, choices: Choices, state: str, compared: ComparedRun | None = None) -> None:
        """Start at update 0. Unless it is `compared`, the replaced run is the reference."""
        run_factory = run_factories.from_choices(self.shared.board, choices, self.shared.device)
        self.start(run_factory, state, choices, compared)

    def start_again(self) -> None:
        """Start with the same choices, which reads the user's file again."""
        self.start_new(self.choices or {}, "running", self.compared)

    def send_view(self) -> None:
        """Tell the trainer what is on the screen. It answers with a snapshot."""

    def run_changed(self) -> None:
        """This is called with the first snapshot of each run."""

    def _run_or_pause(self) -> None:
        if not self.trainer:
            return
        is_shown = self._shown_trainer is self.trainer and self.snapshot is not None
        # Training and drawing behind a dialog would delay every key that is typed there.
        is_watched = is_shown and self._in_view and not self.behind_dialog
        self.is_training = is_watched and self.state == "running"
        self.trainer.set_running(self.is_training, self.pace)

    def watch_state(self) -> None:
        if self.state == "running":
            self.notices = tuple(notice for notice in self.notices if notice != _ENDED)
        self.refresh_bindings()
        self._run_or_pause()

    watch_pace = watch_behind_dialog = _run_or_pause

    def _read_activity(self) -> None:
        self.activity = self.trainer.activity if self.trainer else None

    def on_run_progressed(self, event: RunProgressed) -> None:
        if event.trainer is not self.trainer or event.trainer.board != self.shared.board:
            return
        previous = self.snapshot
        self.snapshot = event.snapshot
        self._read_activity()
        if self._shown_trainer is not event.trainer:
            self._shown_trainer = event.trainer
            self.notices += tuple(event.trainer.notices)
            self.preset = preset_of(event.snapshot.settings)
            self._choose_reference(event.snapshot, previous)
            self._choose_pace(event.snapshot)
            self.run_changed()
            self._run_or_pause()
        elif previous is None:
            self._run_or_pause()

    def _choose_reference(self, new: RunSnapshot, previous: RunSnapshot | None) -> None:
        if self.compared:
            self._train_reference(self.compared)
        elif new.counters.updates or previous is None:
            self.reference = None
        elif previous.settings.batch != new.settings.batch:
            self.reference = None  # Updates of different sizes cannot share an axis.
        elif previous.counters.updates:  # A run that failed at once keeps the reference it had.
            self.reference = ReferenceCurve("last run", previous.history)

    def _train_reference(self, compared: ComparedRun) -> None:
        def show(history: History | None) -> None:
            self.reference = ReferenceCurve(compared.reference_label, history)

        def failed(error: UserError) -> None:
            self.reference = None
            text = f"There is no curve for {compared.reference_label}: {error}"
            self.notices += (Notice(text, "warning"),)

        show(None)
        self.in_background("reference", lambda _: compared.reference_history(), show, failed=failed)

    def _choose_pace(self, new: RunSnapshot) -> None:
        """The user's pace stays, unless the new run is best watched at another one."""
        pace = watching_pace(new.settings)
        if self.compared:
            pace = max(pace, _EXERCISE_PACE)
        if pace != self._watching_pace:
            self._watching_pace = pace
            self.pace = math.inf if self._start_at_full_speed else pace
            self._start_at_full_speed = False

    def on_run_ended(self, event: RunEnded) -> None:
        if event.trainer is self.trainer:
            self.state = "paused"
            others = [notice for notice in self.notices if notice.severity != "success"]
            self.notices = (*others, _ENDED)

    def on_run_failed(self, event: RunFailed) -> None:
        if not isinstance(event.error, UserError):
            raise event.error
        if event.trainer is not self.trainer:
            return
        text = sentence(event.error)
        if self.compared:
            text += " · press w to go back to the course"
        elif self.code_file:
            text += " · fix it and press r"
        self._remove_errors()
        others = [notice for notice in self.notices if str(event.error) not in notice.text]
        self.notices = (Notice(text, "error"), *others)
        self.state = "stopped"
        if not event.trainer.has_started:
            self.trainer = event.trainer.replaces
            self.send_view()

    def _remove_errors(self) -> None:
        self.notices = tuple(notice for notice in self.notices if notice.severity != "error")

    def action_pause(self) -> None:
        self.state = "paused"

    def action_resume(self) -> None:
        if self.state == "stopped":
            if self.snapshot is None:
                return
            self._remove_errors()
        self.state = "running"

    def action_full_speed(self) -> None:
        if self._watching_pace is None:
            self._start_at_full_speed = not self._start_at_full_speed
        elif math.isinf(self.pace):
            self.pace = self._watching_pace
        else:
            self.pace = math.inf
