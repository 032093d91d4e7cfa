"""The app: it shows the tabs, passes messages between them, and has the keys that they share."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.binding import ActiveBinding
from textual.containers import Container, Horizontal
from textual.screen import Screen
from textual.widgets import Footer, Tab, Tabs

from tttac.evaluation.agents import Agent, load, load_stored
from tttac.game.board import CLASSIC, Board
from tttac.storage.preferences import Preferences, load_preferences
from tttac.support.errors import UserError
from tttac.training.devices import checked_device
from tttac.ui.jobs import wait_for_unfinished
from tttac.ui.keys import extra, key
from tttac.ui.messages import ExerciseRunRequested, PlayRequested, PositionChosen, TrainingRequested
from tttac.ui.palette import DARK, LIGHT
from tttac.ui.pane import Pane
from tttac.ui.panel import show_error, shown_errors
from tttac.ui.play.tab import PlayTab
from tttac.ui.state import Shared
from tttac.ui.tabs import TABS
from tttac.ui.terminal import TerminalApp
from tttac.ui.typing_ahead import TypingAheadApp
from tttac.ui.widgets.text import KEY, PlainLabel, line

if TYPE_CHECKING:
    from tttac.ui.train.tab import TrainTab


class TttacApp(TerminalApp, TypingAheadApp):
    TITLE = "tttac"
    CSS_PATH = ["app.tcss", "play/tab.tcss"]
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-high")]
    BINDINGS = [
        *(extra(tab.key, f"tab('{tab.name}')", f"Go to the {tab.title} tab") for tab in TABS),
        extra("b", "choose_board", "Choose the board, up to 20x20"),
        extra("d", "switch_theme", "Switch between the dark and the light theme"),
        extra("k", "switch_numpad", "Switch the keys 1–9 between reading order and numpad order"),
        key("question_mark", "help", "Help", "Show the keys, and explain the words on the screen"),
        key("q", "quit", "Quit", "Quit; training is kept"),
    ]

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self.shared = shared
        shared.complain = partial(show_error, self)
        self.tab = "play"
        self._tabs = {tab.name: tab for tab in TABS if tab.exists(shared)}
        self._play = PlayTab(shared, "play")
        self._panes: dict[str, Pane] = {"play": self._play}
        self._board_label = PlainLabel(id="where")
        self.animation_level = "none"
        self._set_first_theme()

    def _set_first_theme(self) -> None:
        self.register_theme(DARK.theme())
        self.register_theme(LIGHT.theme())
        # Assigning to `theme` parses every style a second time, which delays the first frame.
        self.set_reactive(TttacApp.theme, DARK.name)
        self.stylesheet.set_variables(self.get_css_variables())
        if self.shared.preferences.theme == LIGHT.name:
            self.theme = LIGHT.name

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            tabs = Tabs(*(Tab(tab.label, id=f"to-{tab.name}") for tab in self._tabs.values()))
            tabs.can_focus = False
            yield tabs
            yield self._board_label
        yield Container(self._play, id="panes")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.on_board_changed()
        self._play.enter()
        for tab in self._tabs.values():
            if tab.opens_first(self.shared):
                self.call_next(self.action_tab, tab.name)

    @property
    def exit_status(self) -> int:
        if self.shared.unsaved:
            return 1
        return super().exit_status

    def save_work(self) -> None:
        wait_for_unfinished(seconds=0.6)
        for pane in self._panes.values():
            pane.close()
        self.shared.close()
        wait_for_unfinished(seconds=0.2)  # the writes that closing the tabs has begun

    async def run_action(self, *arguments: Any, **keywords: Any) -> bool:
        """Any key's action may raise a UserError, which is shown and does not end the app."""
        with shown_errors(self):
            return await super().run_action(*arguments, **keywords)
        return True

    # Tabs

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A tab that does not exist has no key."""
        if action == "tab":
            return parameters[0] in self._tabs
        return super().check_action(action, parameters)

    async def _pane(self, name: str) -> Pane:
        """The tab's pane, which is built when it is first needed."""
        if name not in self._panes:
            if len(self._panes) == 1:
                # Each change to the stylesheet parses all of it again, so all are read at once.
                others = [tab for tab in self._tabs.values() if tab.name != "play"]
                self.stylesheet.read_all([tab.stylesheet for tab in others])
            pane_class = self._tabs[name].pane_class()
            pane = pane_class(self.shared, name)
            pane.display = False
            self._panes[name] = pane
            await self.screen_stack[0].query_one("#panes").mount(pane)
        return self._panes[name]

    async def action_tab(self, name: str) -> None:
        pane = await self._pane(name)
        previous = self._panes[self.tab]
        if pane is previous:
            return
        previous.leave()
        previous.display = False
        pane.display = True
        self.tab = name
        self.screen_stack[0].query_one(Tabs).active = f"to-{name}"
        pane.enter()

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        await self.action_tab(event.tabs.active.removeprefix("to-"))

    # Messages from one tab to another

    async def on_play_requested(self, event: PlayRequested) -> None:
        self._set_opponent(event.agent)
        with shown_errors(self):
            self._play.match_setup.play_against(event.agent)
        await self.action_tab("play")

    async def on_training_requested(self, event: TrainingRequested) -> None:
        train = cast("TrainTab", await self._pane("train"))

        def begin() -> None:
            train.begin(event.start)
            self.call_next(self.action_tab, "train")

        self._go_to_board(event.start.settings.board, begin)

    async def on_exercise_run_requested(self, event: ExerciseRunRequested) -> None:
        train = cast("TrainTab", await self._pane("train"))

        def begin() -> None:
            train.start_exercise(event.run)
            self.call_next(self.action_tab, "train")

        self._go_to_board(CLASSIC, begin)

    async def on_position_chosen(self, event: PositionChosen) -> None:
        if event.purpose == "pin":
            await self.action_tab("train")
            cast("TrainTab", self._panes["train"]).pin(event.position)
        else:
            await self.action_tab("play")
            self._play.set_up(event.position, event.purpose == "analyse")

    # The board

    def on_board_changed(self) -> None:
        board = self.shared.board
        self.shared.prefer("board", str(board))
        self._board_label.show(line(("b", KEY), f" board {board}  ", ("^p", KEY), " commands"))

    def _set_opponent(self, opponent: Agent) -> None:
        self.shared.opponent = opponent
        self.shared.board = opponent.board
        self.on_board_changed()

    def _go_to_board(self, board: Board, then: Callable[[], object]) -> None:
        def loaded(opponent: Agent) -> None:
            self._set_opponent(opponent)
            then()

        self._play.in_background(
            "board", lambda _: self.shared.opponent_on(board), loaded, awaited=True
        )

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._board_label:
            self.action_choose_board()

    def action_choose_board(self) -> None:
        from tttac.ui.dialogs.choosers import BoardChooser

        pane = self._panes[self.tab]
        chooser = BoardChooser(self.shared.board)
        pane.ask(chooser, lambda board: self._go_to_board(board, pane.enter))

    # Preferences and help

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        self.shared.prefer("theme", self.theme)

    def action_switch_numpad(self) -> None:
        numpad = not self.shared.preferences.numpad
        if numpad:
            self.notify("Keys 1–9: numpad, 7 8 9 on top")
        else:
            self.notify("Keys 1–9: reading order, 1 2 3 on top")
        self.shared.prefer("numpad", numpad)
        for pane in self._panes.values():
            pane.redraw()

    def action_help(self) -> None:
        from tttac.ui.dialogs.help import Help

        keys = _described_keys(self.screen)
        tab_keys = [active.binding for active in keys if active.node is not self]
        app_keys = [active.binding for active in keys if active.node is self]
        app_keys.sort(key=lambda binding: binding.key.startswith("ctrl+"))
        glossary = self._panes[self.tab].glossary()
        self.push_screen(Help(self._tabs[self.tab].title, tab_keys, app_keys, glossary))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The command palette offers every key that the help lists."""
        for active in _described_keys(screen):
            binding = active.binding
            if binding.action != "command_palette":
                run = partial(self.run_action, binding.action, active.node)
                yield SystemCommand(binding.tooltip, f"Key: {self.get_key_display(binding)}", run)


def _described_keys(screen: Screen[Any]) -> list[ActiveBinding]:
    """The keys that work now and have a description. Of several for one action, the first."""
    by_action: dict[str, ActiveBinding] = {}
    for active in screen.active_bindings.values():
        if active.binding.tooltip:
            by_action.setdefault(active.binding.action, active)
    return list(by_action.values())


def make_app(
    board: str | None = None,
    agent: str | None = None,
    device: str = "auto",
    code: str | None = None,
    course: str | None = None,
) -> TttacApp:
    """Check the options, and build the app with its first opponent."""
    preferences = load_preferences()
    device = checked_device(device)
    if agent is not None:
        opponent = load(agent, board)
    elif code is not None or course is not None:
        # As in `tttac train`, the default is 3×3 and not the board that was played last.
        opponent = _last_opponent(preferences, board or str(CLASSIC))
    else:
        opponent = _last_opponent(preferences, board)
    shared = Shared(
        opponent.board,
        opponent,
        device,
        preferences,
        code,
        course,
        opponent_was_named=agent is not None,
    )
    return TttacApp(shared)


def _last_opponent(preferences: Preferences, typed_board: str | None) -> Agent:
    """The opponent of the last launch, or the default one if it is gone or cannot play here."""
    if typed_board is not None:
        board = Board.parse(typed_board)
    else:
        board = CLASSIC
        with suppress(UserError):
            board = Board.parse(preferences.board)
    with suppress(UserError):
        return load_stored(preferences.opponent, board)  # This never runs a file as code.
    return load_stored(Preferences.opponent, board)
