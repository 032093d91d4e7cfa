"""The Train tab: its layout and its keys."""

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.geometry import clamp
from textual.reactive import var

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.game.record import Record
from tttac.learning.settings import SPECS
from tttac.storage.checkpoint import Checkpoint
from tttac.support.errors import UserError
from tttac.training.choosing import non_default_settings
from tttac.ui import keys
from tttac.ui.dialogs.base import Prompt
from tttac.ui.dialogs.editor import Editor
from tttac.ui.dialogs.saving import save_agent
from tttac.ui.dialogs.settings_form import SettingsForm, check_file_exists, settings_glossary
from tttac.ui.keys import extra, key
from tttac.ui.messages import ComparedRun, PlayRequested
from tttac.ui.presets import CALM, PACES
from tttac.ui.train import run_factories
from tttac.ui.train.controller import RunPane
from tttac.ui.train.pinned import PinnedPosition, first_position
from tttac.ui.train.sample_games import SampleGames
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.train.status import RunStatus
from tttac.ui.train.trainer import Notice
from tttac.ui.train.view import PAGES, RunView, page_after
from tttac.ui.widgets.mistakes import MistakeList
from tttac.ui.widgets.text import PlainLabel, line


class TrainTab(RunPane):
    BINDINGS = [
        key("space", "pause", "Pause", "Pause the run"),
        key("space", "resume", "Run", "Continue the run"),
        key("full_stop", "step", "Step", "Make one update, and pause", display="."),
        key("greater_than_sign", "full_speed", "Fast", "Switch full speed on or off", display=">"),
        extra("plus,equals_sign", "change_pace(1)", "Train faster"),
        extra("minus", "change_pace(-1)", "Train more slowly"),
        key("i", "next_page", "More", "Show the next page: games, charts, update, mistakes…"),
        key("n", "new_run", "New", "Set up a new run, which waits at update 0"),
        key("r", "reload", "Reload", "Read your file again, and start from update 0"),
        extra("r", "restart", "Go back to update 0, with a seed of your choice"),
        key("c", "quick_run", "Quick", "Start the quick run, which has every aid"),
        key("c", "calm_run", "Calm", "Start the calm run, which is slow enough to follow"),
        key("s", "save", "Save", "Save this agent as a profile"),
        key("g", "play_it", "Play", "Play against the agent as it is now"),
        extra("e", "edit", "Edit the position on the left"),
        extra("u,backspace", "take_back", "Undo a move in the position on the left"),
        extra("left", "look_back(-1)", "Show that position earlier in the run"),
        extra("right", "look_back(1)", "Show that position later in the run"),
        extra("down,j", "next_mistake(1)", "Show the next mistake, on the page of mistakes"),
        extra("up", "next_mistake(-1)", "Show the previous mistake"),
        extra("enter", "pin_inspected", "Show the position of the inspected update"),
        extra("escape", "hide_notices", "Hide the notice above the run"),
        *keys.DIGITS,
    ]

    page = var(PAGES[0], init=False)
    shown_update: var[int | None] = var(None)  # None means the latest
    mistake = var(-1)
    numpad = var(False)

    def compose(self) -> ComposeResult:
        tab = TrainTab
        yield RunStatus(id="run-status").data_bind(
            tab.snapshot, tab.preset, tab.state, tab.behind_dialog, tab.pace, tab.activity
        )
        with VerticalScroll(id="notice", can_focus=False):
            yield PlainLabel()
        with Horizontal():
            yield PinnedPosition("pinned").data_bind(tab.snapshot, tab.shown_update, tab.numpad)
            yield RunView().data_bind(
                tab.snapshot,
                tab.page,
                tab.is_training,
                tab.shown_update,
                tab.reference,
                tab.compared,
                tab.mistake,
                tab.numpad,
            )

    def on_mount(self) -> None:
        self._pinned = self.query_one(PinnedPosition)
        self._pinned.pin(first_position(self.shared.board))

    # The app calls these.

    def enter(self) -> None:
        board = self.shared.board
        self.set_class(board.columns > 5, "broad")
        self.set_class(board.rows > 11, "tall")
        if self._pinned.record.board != board:
            self._pinned.pin(first_position(board))
        self.redraw()
        super().enter()

    def redraw(self) -> None:
        self.numpad = self.shared.preferences.numpad

    def glossary(self) -> list[tuple[str, str]]:
        terms = super().glossary()
        if self.snapshot:
            terms += settings_glossary(self.snapshot.settings)
        return terms

    def begin(self, start: Checkpoint) -> None:
        """Continue training from a checkpoint."""
        device = self.shared.device
        code = start.settings.code
        if code is None:
            self.start(run_factories.from_checkpoint(start, device), "running")
            return

        def begin_with(file: str) -> None:
            choices = non_default_settings(start.settings) | {"code": file}
            self.start(run_factories.from_checkpoint(start, device, file), "running", choices)

        note = f"It learned with {code.name}. Code runs only when you name it."
        prompt = Prompt("Train on with the file", "", check_file_exists, note)
        self.call_later(self.ask, prompt, begin_with)

    def start_exercise(self, run: ComparedRun) -> None:
        self.snapshot = None  # The last run must not be shown under this one's name.
        self.start_new(dict(run.choices), "running", run)
        self.page = "comparison"

    def pin(self, position: NDArray) -> None:
        self._pinned.pin(Record(self.shared.board, position))

    # These keep the run and the screen in step.

    def send_view(self) -> None:
        if self.trainer:
            self.trainer.set_view(self.page, self._pinned.record.position)

    watch_page = send_view

    def on_pinned_position_changed(self) -> None:
        if self.page == "update":
            self.send_view()

    def run_changed(self) -> None:
        self.shown_update = None
        self.mistake = -1
        self.query_one(SampleGames).reset(self._started_run())
        if self.page == "comparison" and not self.compared:
            self.page = "charts"
        if self.code_file and self.reference and self.page == "games":
            self.page = "charts"  # The user wants to see what their edit has changed.

    def watch_notices(self, notices: tuple[Notice, ...]) -> None:
        lines = [line((notice.text, f"${notice.severity}")) for notice in notices]
        self.query_one("#notice").display = bool(lines)
        self.query_one("#notice PlainLabel", PlainLabel).update(Content("\n").join(lines))

    # The keys call these.

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_code = bool(self.code_file)
        has_presets = self.shared.board in CALM and not has_code
        offered = {
            "pause": self.state == "running",
            "resume": self.state != "running",
            "reload": has_code,
            "restart": not has_code,
            "quick_run": has_presets and self.preset == "calm",
            "calm_run": has_presets and self.preset != "calm",
        }
        return offered.get(action, True)

    def action_step(self) -> None:
        if self.trainer and self.trainer.board == self.shared.board:
            self.state = "paused"
            self.shown_update = None
            self.trainer.step_once()

    def action_change_pace(self, change: int) -> None:
        index = PACES.index(self.pace) + change
        self.pace = PACES[clamp(index, 0, len(PACES) - 1)]

    def action_next_page(self) -> None:
        self.page = page_after(self.page, self.compared)

    def action_hide_notices(self) -> None:
        self.notices = ()

    def action_look_back(self, change: int) -> None:
        if self.snapshot is None:
            return
        earlier_agents = self.snapshot.agents[:-1]
        index = max(self.snapshot.agent_index(self.shown_update) + change, 0)
        self.shown_update = earlier_agents[index].updates if index < len(earlier_agents) else None

    def action_next_mistake(self, change: int) -> None:
        if self.page == "mistakes":
            self._pin_mistake(self.mistake + change)

    def on_mistake_list_picked(self, event: MistakeList.Picked) -> None:
        self._pin_mistake(event.index)

    def _pin_mistake(self, index: int) -> None:
        if self.snapshot and self.snapshot.mistakes:
            self.mistake = clamp(index, 0, len(self.snapshot.mistakes) - 1)
            self.pin(self.snapshot.mistakes[self.mistake].position)

    def action_pin_inspected(self) -> None:
        if self.snapshot and self.snapshot.inspected:
            self.pin(self.snapshot.inspected.move.position)

    def action_digit(self, digit: int) -> None:
        self._pinned.play_digit(digit)

    def action_take_back(self) -> None:
        self._pinned.take_back()

    def action_edit(self) -> None:
        record = self._pinned.record
        self.ask(Editor(record.board, record.position, self.numpad, "pin"), self.post_message)

    def action_new_run(self) -> None:
        board = self.shared.board
        device = self.shared.device
        last_choices = self.choices or {}
        last_code = None
        if self.snapshot:
            device = self.snapshot.device
            if self.choices is None:
                last_choices = non_default_settings(self.snapshot.settings, device)
            if self.code_file:
                last_code = self.snapshot.settings.code
        form = SettingsForm(board, device, last_choices, CALM.get(board, {}), last_code)
        self.ask(form, lambda choices: self.start_new(choices, "paused"))

    def action_quick_run(self) -> None:
        self.start_new({}, "running")

    def action_calm_run(self) -> None:
        self.start_new(CALM[self.shared.board], "running")

    def action_reload(self) -> None:
        self.start_again()

    def action_restart(self) -> None:
        run = self._started_run().checkpoint

        def restart(text: str) -> None:
            seed = SPECS["seed"].read("seed", text)
            self.start(run_factories.with_seed(run, seed, self.shared.device), "paused")

        note = "The run so far stays among the autosaves."
        self.app.push_screen(Prompt("Start again with seed", str(run.settings.seed), restart, note))

    def action_save(self) -> None:
        trainer = self.trainer
        if trainer is None:
            raise UserError("there is no run to save")
        save_agent(self, lambda: Agent.of("trainee", trainer.checkpoint()))

    def action_play_it(self) -> None:
        self.post_message(PlayRequested(Agent.of("trainee", self._started_run().checkpoint)))

    def _started_run(self) -> RunSnapshot:
        if self.snapshot is None:
            raise UserError("the run has not started yet")
        return self.snapshot
