"""The Train tab: its layout and its keys."""

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.reactive import var

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.learning.settings import SPECS
from tttac.storage.checkpoint import Checkpoint
from tttac.support.errors import UserError
from tttac.training.choosing import non_default_settings
from tttac.ui import keys
from tttac.ui.dialogs.base import Prompt
from tttac.ui.dialogs.editor import Editor
from tttac.ui.dialogs.save_agent import save_agent
from tttac.ui.dialogs.settings_form import SettingsForm, existing_file, settings_glossary
from tttac.ui.keys import extra, key
from tttac.ui.messages import PlayRequested
from tttac.ui.presets import CALM, PACES
from tttac.ui.train import run_factories
from tttac.ui.train.controller import RunPane
from tttac.ui.train.pinned import PinnedPosition
from tttac.ui.train.snapshot import Snapshot
from tttac.ui.train.status import RunStatus
from tttac.ui.train.trainer import Remark
from tttac.ui.train.view import DETAILS, RunFigures
from tttac.ui.widgets.mistakes import MistakeList
from tttac.ui.widgets.text import Label, line


class TrainTab(RunPane):
    BINDINGS = [
        key("space", "toggle_pause", "Pause", "Pause or go on"),
        key("u", "step", "Step", "Make one update, and pause"),
        key("plus,equals_sign", "pace(1)", "Pace", "Train faster, up to flat out", display="+/-"),
        extra("minus", "pace(-1)", "Train slower"),
        extra("f", "flat_out", "Switch between full speed and the talking pace"),
        key("v", "cycle_detail", "View", "Switch the detail pane: charts, one update, mistakes"),
        key("n", "new_run", "New", "Set up a new run; it waits at update 0"),
        key("r", "reload", "Reload", "Read your file again, and begin afresh"),
        key("c", "quick_run", "Quick", "Begin the quick run, with every aid"),
        key("c", "calm_run", "Calm", "Begin the calm run, which is slow enough to follow"),
        extra("r", "reset", "Go back to update 0, with a seed"),
        key("s", "save", "Save", "Save this agent as a profile"),
        key("g", "play_it", "Play", "Play the agent as it is now"),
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

    detail = var(DETAILS[0], init=False)
    scrubbed: var[int | None] = var(None)  # the update being looked at; None for the present
    mistake = var(-1)
    numpad = var(False)

    def compose(self) -> ComposeResult:
        tab = TrainTab
        yield RunStatus(id="status").data_bind(
            tab.snapshot, tab.preset, tab.state, tab.pace, tab.activity
        )
        with VerticalScroll(id="notice", can_focus=False):
            yield Label()
        with Horizontal():
            yield PinnedPosition("pinned").data_bind(tab.snapshot, tab.scrubbed, tab.numpad)
            yield RunFigures().data_bind(
                tab.snapshot, tab.detail, tab.scrubbed, tab.earlier, tab.mistake, tab.numpad
            )

    def on_mount(self) -> None:
        self._pinned = self.query_one(PinnedPosition)
        self._pinned.pin(self.shared.board)

    # What the app asks

    def enter(self) -> None:
        board = self.shared.board
        self.set_class(board.columns > 5, "broad")
        self.set_class(board.rows > 11, "tall")
        if self._pinned.record.board != board:
            self._pinned.pin(board)
        self.redraw()
        super().enter()

    def redraw(self) -> None:
        self.numpad = self.shared.preferences.numpad

    def glossary(self) -> list[tuple[str, str]]:
        snapshot = self.snapshot
        return super().glossary() + (settings_glossary(snapshot.settings) if snapshot else [])

    def begin(self, start: Checkpoint) -> None:
        device = self.shared.device
        if not (code := start.settings.code):
            self.start(run_factories.continuing(start, device), "running")
            return

        def named(file: str) -> None:
            choices = non_default_settings(start.settings) | {"code": file}
            self.start(run_factories.continuing(start, device, file), "running", choices)

        note = f"It learned with {code.name}. Code runs only when you name it."
        prompt = Prompt("Train on with the file", "", existing_file, note)
        self.call_later(self.ask, prompt, named)

    def pin(self, position: NDArray) -> None:
        self._pinned.pin(self.shared.board, position)

    # Keeping the run and the screen in step

    def tell_what_is_in_view(self) -> None:
        if self.trainer:
            self.trainer.watch(self.detail, self._pinned.record.position)

    watch_detail = tell_what_is_in_view

    def on_pinned_position_changed(self) -> None:
        if self.detail == "update":
            self.tell_what_is_in_view()

    def run_changed(self) -> None:
        self.scrubbed, self.mistake = None, -1

    def watch_remarks(self, remarks: tuple[Remark, ...]) -> None:
        lines = [line((text, f"${tone}")) for text, tone in remarks]
        self.set_class(any(remark.tone != "success" for remark in remarks), "warned")
        self.query_one("#notice").display = bool(lines)
        self.query_one("#notice Label", Label).update(Content("\n").join(lines))

    # The keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_code = bool(self.code_file)
        has_presets = self.shared.board in CALM and not has_code
        offered = {
            "reload": has_code,
            "reset": not has_code,
            "quick_run": has_presets and self.preset == "calm",
            "calm_run": has_presets and self.preset != "calm",
        }
        return offered.get(action, True)

    def action_step(self) -> None:
        if self.trainer and self.trainer.board == self.shared.board:
            self.state, self.scrubbed = "paused", None
            self.trainer.step_once()

    def action_pace(self, change: int) -> None:
        self.pace = PACES[min(max(PACES.index(self.pace) + change, 0), len(PACES) - 1)]

    def action_cycle_detail(self) -> None:
        self.detail = DETAILS[(DETAILS.index(self.detail) + 1) % len(DETAILS)]

    def action_hide_notice(self) -> None:
        self.remarks = ()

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
        board, snapshot = self.shared.board, self.snapshot
        device, last = snapshot.device if snapshot else self.shared.device, self.choices
        if last is None:
            last = non_default_settings(snapshot.settings, device) if snapshot else {}
        code = snapshot.settings.code if snapshot and self.code_file else None
        form = SettingsForm(board, device, last, CALM.get(board, {}), code)
        self.ask(form, lambda choices: self.start_afresh(choices, "paused"))

    def action_quick_run(self) -> None:
        self.start_afresh({}, "running")

    def action_calm_run(self) -> None:
        self.start_afresh(CALM[self.shared.board], "running")

    def action_reload(self) -> None:
        self.start_afresh(self.choices or {}, "running")

    def action_reset(self) -> None:
        run = self._present().checkpoint

        def reset(text: str) -> None:
            seed = SPECS["seed"].read("seed", text)
            self.start(run_factories.with_seed(run, seed, self.shared.device), "paused")

        note = "The run so far stays among the autosaves."
        self.app.push_screen(Prompt("Begin again with seed", str(run.settings.seed), reset, note))

    def action_save(self) -> None:
        if not (trainer := self.trainer):
            raise UserError("there is no run to save")
        save_agent(self, lambda: Agent.of("trainee", trainer.checkpoint()))

    def action_play_it(self) -> None:
        self.post_message(PlayRequested(Agent.of("trainee", self._present().checkpoint)))

    def _present(self) -> Snapshot:
        if not self.snapshot:
            raise UserError("the run has not started yet")
        return self.snapshot
