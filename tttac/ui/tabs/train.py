"""The Train tab: the keys, and the orders they give the run's thread."""

import math
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.reactive import var

from tttac.api.agents import Agent
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.defaults import updates_to_climb
from tttac.learning.settings import SPECS, Settings
from tttac.ui import beginnings, keys
from tttac.ui.keys import extra, key
from tttac.ui.messages import PlayRequested
from tttac.ui.screens.dialogs import Prompt
from tttac.ui.screens.editor import Editor
from tttac.ui.screens.saving import save_as
from tttac.ui.screens.settings_form import SettingsForm
from tttac.ui.snapshot import Snapshot
from tttac.ui.state import Shared
from tttac.ui.tabs.base import Pane
from tttac.ui.tabs.train_pinned import PinnedPosition
from tttac.ui.tabs.train_status import RunStatus
from tttac.ui.tabs.train_view import DETAILS, RunFigures
from tttac.ui.widgets.mistakes import MistakeList
from tttac.ui.widgets.text import Label, line
from tttac.ui.worker import Beginning, Failed, Progressed, Trainer

PACES = (0.2, 0.5, 1, 1.5, 2.5, 5, 10, 25, 50, 150, 500, math.inf)  # updates a second
CLIMB_SECONDS = 25


def talking_pace(settings: Settings) -> float:
    """The pace that spreads the climb over about 25 s. Larger boards are slow enough anyway."""
    if not settings.board.classic:
        return math.inf
    wanted = updates_to_climb(settings) / CLIMB_SECONDS
    return min(PACES, key=lambda pace: abs(math.log(pace / wanted)))


class TrainTab(Pane):
    BINDINGS = [
        key("space", "toggle_pause", "Pause", "Pause or go on"),
        key("u", "step", "Step", "Make one update, and pause"),
        key("plus,equals_sign", "pace(1)", "Pace", "Train faster, up to flat out", display="+/-"),
        extra("minus", "pace(-1)", "Train slower"),
        extra("f", "flat_out", "Switch between full speed and the talking pace"),
        key("v", "cycle_detail", "View", "Switch the detail pane: charts, one update, mistakes"),
        key("n", "new_run", "New", "Set up a new run; it waits at update 0"),
        extra("r", "reset", "Go back to update 0, with a seed"),
        key("s", "save", "Save", "Save this agent as a profile"),
        key("g", "play_it", "Play it", "Play the agent as it is now"),
        extra("e", "edit", "Set up the pinned position"),
        extra("backspace", "unpin", "Take back a move in the pinned position"),
        extra("left,left_square_bracket", "scrub(-1)", "Scrub back through the run"),
        extra("right,right_square_bracket", "scrub(1)", "Scrub forward, to the present"),
        extra("down", "browse(1)", "Pin the next mistake"),
        extra("up", "browse(-1)", "Pin the previous mistake"),
        extra("enter", "pin_inspected", "Pin the position of the inspected update"),
        extra("escape", "hide_notice", "Hide the notice above the run"),
        *keys.DIGITS,
    ]

    snapshot: var[Snapshot | None] = var(None)
    state = var("running", init=False)  # or "paused", or "stopped" by an error
    pace = var(math.inf, init=False)
    detail = var(DETAILS[0], init=False)
    scrubbed: var[int | None] = var(None)  # the update being looked at; None for the present
    mistake = var(-1)
    numpad = var(False)
    notice = var(Content(), init=False)

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.trainer: Trainer | None = None
        self._shown: Trainer | None = None  # the one whose snapshot is on the screen
        self._in_view = False
        self._talking_pace: float | None = None
        self._wants_flat_out = False  # asked for before the first run was there
        shared.trainee = self._trainee

    def compose(self) -> ComposeResult:
        tab = TrainTab
        yield RunStatus(id="status").data_bind(tab.snapshot, tab.state, tab.pace)
        with VerticalScroll(id="notice", can_focus=False):
            yield Label()
        with Horizontal():
            yield PinnedPosition("pinned").data_bind(tab.snapshot, tab.scrubbed, tab.numpad)
            yield RunFigures().data_bind(
                tab.snapshot, tab.detail, tab.scrubbed, tab.mistake, tab.numpad
            )

    def on_mount(self) -> None:
        self._pinned = self.query_one(PinnedPosition)
        self._clock = self.set_interval(0.5, self._show_activity, pause=True)
        self._pinned.pin(self.shared.board)

    # What the app asks

    def enter(self) -> None:
        super().enter()
        board, self._in_view = self.shared.board, True
        self.set_class(board.columns > 5, "broad")
        self.set_class(board.rows > 11, "tall")
        if self._pinned.record.board != board:
            self.snapshot = None
            self._pinned.pin(board)
        if not (self.trainer and self.trainer.board == board):
            self._start(beginnings.latest_on(board, self.shared.device), "running")
        elif self.state == "paused":
            self.state = "running"
        self.redraw()
        self._clock.resume()
        self._drive()

    def leave(self) -> None:
        self._in_view = False
        self._clock.pause()
        self._drive()

    def redraw(self) -> None:
        self.numpad = self.shared.preferences.numpad

    def close(self) -> None:
        try:
            if self.trainer:
                self.trainer.close()
        except UserError as error:
            self.shared.unsaved = error

    def begin(self, start: Checkpoint) -> None:
        self._start(beginnings.continuing(start, self.shared.device), "running")

    def pin(self, position: Host) -> None:
        self._pinned.pin(self.shared.board, position)

    # The run

    def _start(self, beginning: Beginning, state: str) -> None:
        """The run that this replaces stays among the autosaves."""
        if self.trainer:
            self.trainer.drive(False, self.pace)
        self.trainer = Trainer(self.shared.board, beginning, self.post_message, self.trainer)
        self.state, self.notice = state, Content()
        self._tell_view()

    def _drive(self) -> None:
        if self.trainer:
            is_ready = self._in_view and self._shown is self.trainer and self.snapshot is not None
            self.trainer.drive(is_ready and self.state == "running", self.pace)

    watch_state = watch_pace = _drive

    def _tell_view(self) -> None:
        if self.trainer:
            self.trainer.watch(self.detail, self._pinned.record.position)

    watch_detail = _tell_view

    def on_pinned_position_changed(self) -> None:
        if self.detail == "update":
            self._tell_view()

    def watch_notice(self, notice: Content) -> None:
        self.query_one("#notice").display = bool(notice)
        self.query_one("#notice Label", Label).update(notice)

    def _show_activity(self) -> None:
        self.query_one(RunStatus).activity = self.trainer.activity if self.trainer else None

    def _trainee(self) -> Agent | None:
        return Agent.of("trainee", self.snapshot.checkpoint) if self.snapshot else None

    def on_progressed(self, event: Progressed) -> None:
        if event.trainer is not self.trainer or event.trainer.board != self._pinned.record.board:
            return
        self.snapshot = event.snapshot
        self._show_activity()
        if self._shown is not event.trainer:
            self._shown, self.scrubbed, self.mistake = event.trainer, None, -1
            if (pace := talking_pace(event.snapshot.settings)) != self._talking_pace:
                self._talking_pace, self.pace = pace, math.inf if self._wants_flat_out else pace
                self._wants_flat_out = False
            self._drive()

    def on_failed(self, event: Failed) -> None:
        if not isinstance(event.error, UserError):
            raise event.error
        if event.trainer is self.trainer:
            if not event.trainer.has_begun:
                self.trainer = event.trainer.replaces
            self.state, self.notice = "stopped", line((str(event.error), "$error"))
            self._tell_view()

    # The keys

    def action_toggle_pause(self) -> None:
        if self.state == "stopped" and self.snapshot:
            self.notice = Content()
        if self.snapshot or self.state != "stopped":
            self.state = "paused" if self.state == "running" else "running"

    def action_step(self) -> None:
        if self.trainer and self.trainer.board == self.shared.board:
            self.state, self.scrubbed = "paused", None
            self.trainer.step_once()

    def action_pace(self, change: int) -> None:
        self.pace = PACES[min(max(PACES.index(self.pace) + change, 0), len(PACES) - 1)]

    def action_flat_out(self) -> None:
        if self._talking_pace is None:
            self._wants_flat_out = not self._wants_flat_out
        else:
            self.pace = self._talking_pace if math.isinf(self.pace) else math.inf

    def action_cycle_detail(self) -> None:
        self.detail = DETAILS[(DETAILS.index(self.detail) + 1) % len(DETAILS)]

    def action_hide_notice(self) -> None:
        self.notice = Content()

    def action_scrub(self, change: int) -> None:
        if snapshot := self.snapshot:
            index, past = max(snapshot.frame_index(self.scrubbed) + change, 0), snapshot.frames[:-1]
            self.scrubbed = past[index].updates if index < len(past) else None

    def action_browse(self, change: int) -> None:
        if self.detail == "mistakes":
            self._pin_mistake(self.mistake + change)

    def on_mistake_list_picked(self, event: MistakeList.Picked) -> None:
        self._pin_mistake(event.index)

    def _pin_mistake(self, index: int) -> None:
        if self.snapshot and (mistakes := self.snapshot.mistakes):
            self.mistake = min(max(index, 0), len(mistakes) - 1)
            self.pin(mistakes[self.mistake].position)

    def action_pin_inspected(self) -> None:
        if self.snapshot and self.snapshot.example:
            self.pin(self.snapshot.example.move.position)

    def action_digit(self, digit: int) -> None:
        self._pinned.play_digit(digit)

    def action_unpin(self) -> None:
        self._pinned.take_back()

    def action_edit(self) -> None:
        record = self._pinned.record
        self.ask(Editor(record.board, record.position, self.numpad, "pin"), self.post_message)

    def action_new_run(self) -> None:
        snapshot, device = self.snapshot, self.shared.device
        current = snapshot.settings if snapshot else None
        form = SettingsForm(self.shared.board, current, snapshot.device if snapshot else device)
        self.ask(form, lambda chosen: self._start(beginnings.again(chosen, device), "paused"))

    def action_reset(self) -> None:
        settings = self._present().settings

        def reset(text: str) -> None:
            seeded = replace(settings, seed=SPECS["seed"].read("seed", text))
            self._start(beginnings.again(seeded, self.shared.device), "paused")

        note = "The run so far stays among the autosaves."
        self.app.push_screen(Prompt("Begin again with seed", str(settings.seed), reset, note))

    def action_save(self) -> None:
        if not self.trainer:
            raise UserError("there is no run to save")
        save_as(self, self.trainer.checkpoint)

    def action_play_it(self) -> None:
        self.post_message(PlayRequested(Agent.of("trainee", self._present().checkpoint)))

    def _present(self) -> Snapshot:
        if not self.snapshot:
            raise UserError("the run has not started yet")
        return self.snapshot
