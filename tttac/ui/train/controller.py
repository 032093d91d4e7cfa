"""The Train tab's hold on its run: starting one, driving it, and hearing from its thread."""

import math

from textual.reactive import var

from tttac.evaluation.agents import Agent
from tttac.storage.history import History
from tttac.support.errors import UserError
from tttac.ui.dialogs.settings_form import Choices
from tttac.ui.guard import sentence
from tttac.ui.pane import Pane
from tttac.ui.presets import preset_of, talking_pace
from tttac.ui.state import Shared
from tttac.ui.train import run_factories
from tttac.ui.train.snapshot import Snapshot
from tttac.ui.train.trainer import Activity, Failed, Progressed, Remark, RunFactory, Trainer


class RunPane(Pane):
    """All that can be seen of the run is in these reactives. Nothing here draws."""

    snapshot: var[Snapshot | None] = var(None)
    state = var("running", init=False)  # or "paused", or "stopped" by an error
    pace = var(math.inf, init=False)
    activity: var[Activity | None] = var(None, always_update=True)
    remarks: var[tuple[Remark, ...]] = var((), init=False)
    earlier: var[History | None] = var(None)  # of the run that this one replaced
    preset: var[str | None] = var("calm", bindings=True)
    choices: var[Choices | None] = var(None, bindings=True)  # if the user has just made them

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.trainer: Trainer | None = None
        self._shown: Trainer | None = None  # the one whose snapshot is on the screen
        self._in_view = False
        self._talking_pace: float | None = None
        self._wants_flat_out = False  # asked for before the first run was there
        self.set_reactive(RunPane.choices, {"code": shared.code} if shared.code else None)
        shared.trainee = self.trainee

    @property
    def code_file(self) -> str | None:
        """Only ever what the user has typed, on the command line or in a form."""
        return (self.choices or {}).get("code")

    def trainee(self) -> Agent | None:
        return Agent.of("trainee", self.snapshot.checkpoint) if self.snapshot else None

    def on_mount(self) -> None:
        self._clock = self.set_interval(0.5, self._note_activity, pause=True)
        self.app.screen_change_signal.subscribe(self, lambda _screen: self._drive())

    def enter(self) -> None:
        super().enter()
        board, self._in_view = self.shared.board, True
        if self.snapshot and self.snapshot.settings.board != board:
            self.snapshot = None
        if self.trainer and self.trainer.board == board:
            self.state = "running" if self.state == "paused" else self.state
            self.tell_what_is_in_view()
        elif self.code_file:
            self.start_afresh({"code": self.code_file}, "running")
        else:
            self.start(run_factories.latest_on(board, self.shared.device), "running")
        self._clock.resume()
        self._drive()

    def leave(self) -> None:
        self._in_view = False
        self._clock.pause()
        self._drive()

    def close(self) -> None:
        if not self.trainer:
            return
        if self.trainer.is_awaited and not self.trainer.has_begun:
            self.shared.unsaved = UserError("no profile was saved: its run had not started yet")
        try:
            self.trainer.close()
        except UserError as error:
            self.shared.unsaved = error
            self.trainer.stop()

    def start(self, beginning: RunFactory, state: str, choices: Choices | None = None) -> None:
        """The run that this replaces stays among the autosaves."""
        self.trainer = Trainer(self.shared.board, beginning, self.post_message, self.trainer)
        self.state, self.remarks, self.choices = state, (), choices
        self.tell_what_is_in_view()

    def start_afresh(self, choices: Choices, state: str) -> None:
        beginning = run_factories.afresh(self.shared.board, choices, self.shared.device)
        self.start(beginning, state, choices)

    def tell_what_is_in_view(self) -> None:
        """Have the trainer compute what the screen shows, and post a snapshot."""

    def run_changed(self) -> None:
        """The snapshot is the first of another run."""

    def _drive(self) -> None:
        if self.trainer:
            is_ready = self._in_view and self._shown is self.trainer and self.snapshot is not None
            # Training and drawing it behind a dialog would slow down every key typed there.
            is_covered = len(self.app.screen_stack) > 1
            self.trainer.drive(is_ready and not is_covered and self.state == "running", self.pace)

    watch_state = watch_pace = _drive

    def _note_activity(self) -> None:
        self.activity = self.trainer.activity if self.trainer else None

    def on_progressed(self, event: Progressed) -> None:
        if event.trainer is not self.trainer or event.trainer.board != self.shared.board:
            return
        replaced, self.snapshot = self.snapshot, event.snapshot
        self._note_activity()
        if self._shown is not event.trainer:
            self._shown = event.trainer
            self.remarks += tuple(event.trainer.remarks)
            self._take_up(event.snapshot, replaced)
        if replaced is None:
            self._drive()

    def _take_up(self, new: Snapshot, replaced: Snapshot | None) -> None:
        self.preset = preset_of(new.settings)
        if new.counters.updates or not replaced or replaced.settings.batch != new.settings.batch:
            self.earlier = None  # updates of different sizes cannot share an axis
        elif replaced.counters.updates:
            self.earlier = replaced.history
        if (pace := talking_pace(new.settings)) != self._talking_pace:
            self._talking_pace, self.pace = pace, math.inf if self._wants_flat_out else pace
            self._wants_flat_out = False
        self.run_changed()
        self._drive()

    def on_failed(self, event: Failed) -> None:
        if not isinstance(event.error, UserError):
            raise event.error
        if event.trainer is self.trainer:
            advice = " · mend it and press r" * bool(self.code_file)
            self._forget_errors()
            others = (remark for remark in self.remarks if str(event.error) not in remark.text)
            self.remarks = (Remark(sentence(event.error) + advice, "error"), *others)
            self.state = "stopped"
            if not event.trainer.has_begun:
                self.trainer = event.trainer.replaces
                self.tell_what_is_in_view()

    def _forget_errors(self) -> None:
        self.remarks = tuple(remark for remark in self.remarks if remark.tone != "error")

    def action_toggle_pause(self) -> None:
        if self.state != "stopped":
            self.state = "paused" if self.state == "running" else "running"
        elif self.snapshot:
            self._forget_errors()
            self.state = "running"

    def action_flat_out(self) -> None:
        if self._talking_pace is None:
            self._wants_flat_out = not self._wants_flat_out
        else:
            self.pace = self._talking_pace if math.isinf(self.pace) else math.inf
