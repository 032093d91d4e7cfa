"""The Train tab: the keys, and the orders they give the training thread."""

import math
from dataclasses import replace

from textual.app import ComposeResult

from tttac.api.agents import Agent
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.record import Record
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.defaults import updates_to_climb
from tttac.learning.settings import SPECS, Settings
from tttac.ui import keys
from tttac.ui.guard import shown_errors
from tttac.ui.keys import extra, key
from tttac.ui.messages import PlayRequested
from tttac.ui.screens.dialogs import Prompt
from tttac.ui.screens.editor import Editor
from tttac.ui.screens.saving import save_as
from tttac.ui.screens.settings_form import SettingsForm
from tttac.ui.state import Shared
from tttac.ui.tabs.base import Pane
from tttac.ui.tabs.train_view import DETAILS, Lesson, TrainView
from tttac.ui.truth import known_solution, solve
from tttac.ui.widgets.board import BoardView
from tttac.ui.widgets.mistakes import MistakeList
from tttac.ui.worker import Failed, Progressed, Snapshot, Trainer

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
        key("n", "new_run", "New", "Begin a new run: choose the method and its settings"),
        extra("r", "reset", "Begin again with a seed"),
        key("s", "save", "Save", "Save this agent as a profile"),
        key("g", "play_it", "Play it", "Play the agent as it is now"),
        extra("e", "edit", "Set up the pinned position"),
        extra("backspace", "unpin", "Take back a move in the pinned position"),
        extra("left,left_square_bracket", "scrub(-1)", "Scrub back through the run"),
        extra("right,right_square_bracket", "scrub(1)", "Scrub forward, to the present"),
        extra("down", "browse(1)", "Pin the next mistake"),
        extra("up", "browse(-1)", "Pin the previous mistake"),
        extra("enter", "pin_inspected", "Pin the position of the inspected update"),
        *keys.DIGITS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.trainer = Trainer(shared.device, self.post_message)
        self.snapshot: Snapshot | None = None
        self.paused, self.pace, self.detail = False, math.inf, DETAILS[0]
        self.pinned = Record(shared.board)
        self._entered, self._trouble = False, ""
        self._scrubbed: int | None = None  # the update being looked at; None for the present
        self._mistake = -1
        shared.trainee = self._trainee

    def compose(self) -> ComposeResult:
        yield TrainView()

    def enter(self) -> None:
        super().enter()
        self._entered, self.paused = True, False
        self.trainer.open(self.shared.board)
        self._drive()

    def leave(self) -> None:
        self._entered = False
        self._drive()

    def close(self) -> None:
        self.trainer.close()
        self.shared.unsaved = self.trainer.unsaved

    def begin(self, start: Checkpoint) -> None:
        self.paused = False
        self.trainer.begin(start)

    def pin(self, position: Host) -> None:
        self.pinned = Record(self.shared.board, position)
        self._pin_changed()

    def _pin_changed(self) -> None:
        board, position = self.pinned.board, self.pinned.position
        self.trainer.wanted = position if position.any() else None
        self.in_background(
            "solve", lambda stop: solve(board, position, stop), lambda _: self.redraw()
        )
        self.redraw()

    def _drive(self) -> None:
        self.trainer.drive(self._entered and bool(self._current) and not self.paused, self.pace)
        self.redraw()

    def _trainee(self) -> Agent | None:
        if not (snapshot := self.snapshot):
            return None
        weights = dict(snapshot.frames[-1].player.weights)
        return Agent.of("trainee", Checkpoint(snapshot.settings, weights, snapshot.counters))

    def on_progressed(self, _: Progressed) -> None:
        before, latest = self.snapshot, self.trainer.snapshot
        if latest is None or latest is before:  # a newer message has already been served
            return
        self.snapshot = latest
        if before is None or latest.run != before.run:
            self._scrubbed, self._trouble = None, ""
            if before is None or talking_pace(before.settings) != talking_pace(latest.settings):
                self.pace = talking_pace(latest.settings)
            if self.pinned.board != latest.settings.board:
                self.pinned = Record(latest.settings.board)
            self._pin_changed()
            self._drive()
        else:
            self.redraw()

    def on_failed(self, event: Failed) -> None:
        self.paused, self._trouble = True, "stopped"
        with shown_errors(self):
            raise event.error
        self.redraw()

    def redraw(self) -> None:
        view, snapshot = self.query_one(TrainView), self._current
        if snapshot is None:
            view.show_waiting(self.shared.board, failed=bool(self._trouble))
        elif self._entered:
            position = self.pinned.position
            lesson = Lesson(
                snapshot,
                self._trouble or ("paused" if self.paused else "running"),
                self.pace,
                self.detail,
                position,
                known_solution(self.pinned.board, position),
                self._frame_index(snapshot),
                self._mistake,
                self.shared.preferences.numpad,
            )
            view.show(lesson)

    def _frame_index(self, snapshot: Snapshot) -> int:
        limit = math.inf if self._scrubbed is None else self._scrubbed
        return max(sum(frame.updates <= limit for frame in snapshot.frames) - 1, 0)

    def action_toggle_pause(self) -> None:
        self.paused, self._trouble = not self.paused, ""
        self._drive()

    def action_step(self) -> None:
        self.paused, self._scrubbed = True, None
        self._drive()
        self.trainer.step_once()

    def action_pace(self, change: int) -> None:
        self.pace = PACES[min(max(PACES.index(self.pace) + change, 0), len(PACES) - 1)]
        self._drive()

    def action_flat_out(self) -> None:
        if self.snapshot:
            self.pace = talking_pace(self.snapshot.settings) if math.isinf(self.pace) else math.inf
            self._drive()

    def action_cycle_detail(self) -> None:
        self.detail = self.trainer.detail = DETAILS[(DETAILS.index(self.detail) + 1) % len(DETAILS)]
        self.trainer.refresh()
        self.redraw()

    def action_scrub(self, change: int) -> None:
        if snapshot := self.snapshot:
            index = max(self._frame_index(snapshot) + change, 0)
            self._scrubbed = (
                snapshot.frames[index].updates if index < len(snapshot.frames) - 1 else None
            )
            self.redraw()

    def action_browse(self, change: int) -> None:
        if self.detail == "mistakes":
            self._pin_mistake(self._mistake + change)

    def on_mistake_list_picked(self, event: MistakeList.Picked) -> None:
        self._pin_mistake(event.index)

    def _pin_mistake(self, index: int) -> None:
        if self._current and (mistakes := self._current.mistakes):
            self._mistake = min(max(index, 0), len(mistakes) - 1)
            self.pin(mistakes[self._mistake].position)

    @property
    def _current(self) -> Snapshot | None:
        """The snapshot, unless it is of the board that was just left."""
        fits = self.snapshot and self.snapshot.settings.board == self.shared.board
        return self.snapshot if fits else None

    def action_pin_inspected(self) -> None:
        if self._current and self._current.transition:
            self.pin(self._current.transition.position)

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self._move_pin(event.cell)

    def action_digit(self, digit: int) -> None:
        cell = keys.cell_of_digit(digit, self.pinned.board, self.shared.preferences.numpad)
        if cell is not None:
            self._move_pin(cell)

    def _move_pin(self, cell: int) -> None:
        if self.pinned.board == self.shared.board and self.pinned.advance(cell):
            self._pin_changed()

    def action_unpin(self) -> None:
        self.pinned = self.pinned.backed_up()
        self._pin_changed()

    def action_edit(self) -> None:
        if self._current:
            editor = Editor(
                self.pinned.board, self.pinned.position, self.shared.preferences.numpad, "pin"
            )
            self.ask(editor, self.post_message)

    def action_new_run(self) -> None:
        now = self._current
        settings, device = (now.settings, now.device) if now else (None, self.shared.device)
        form = SettingsForm(self.shared.board, settings, device)
        self.ask(form, lambda settings: self.begin(Checkpoint.new(settings)))

    def action_reset(self) -> None:
        if snapshot := self._current:
            settings = snapshot.settings

            def reset(text: str) -> None:
                self.begin(Checkpoint.new(replace(settings, seed=SPECS["seed"].read("seed", text))))

            note = "The run so far stays among the autosaves."
            self.app.push_screen(Prompt("Begin again with seed", str(settings.seed), reset, note))

    def action_save(self) -> None:
        if not self._current:
            raise UserError("the run is still starting")
        save_as(self, self.trainer.checkpoint().result)

    def action_play_it(self) -> None:
        if self._current and (agent := self._trainee()):
            self.post_message(PlayRequested(agent))
