"""The app: wiring between the tabs, and nothing else."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Footer, Tab, Tabs

from tttac.evaluation.agents import Agent, load, load_stored
from tttac.game.board import CLASSIC, Board
from tttac.storage.preferences import Preferences, load_preferences
from tttac.support.errors import UserError
from tttac.training.devices import checked_device
from tttac.ui.guard import show_error, shown_errors
from tttac.ui.jobs import wait_for_unfinished
from tttac.ui.keys import extra, key
from tttac.ui.messages import PlayRequested, PositionChosen, TrainingRequested
from tttac.ui.palette import DARK, LIGHT
from tttac.ui.pane import Pane
from tttac.ui.play.tab import PlayTab
from tttac.ui.state import Shared
from tttac.ui.terminal import TerminalApp
from tttac.ui.typing_ahead import TypingAheadApp
from tttac.ui.widgets.text import Label, line

if TYPE_CHECKING:
    from tttac.ui.train.tab import TrainTab

TABS = ("play", "train", "lab", "agents")
_FOLDER = Path(__file__).parent


class TttacApp(TerminalApp, TypingAheadApp):
    TITLE = "tttac"
    CSS_PATH = ["app.tcss", "play/tab.tcss"]
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-high")]
    BINDINGS = [
        *(extra(tab[0], f"tab('{tab}')", f"Go to the {tab.title()} tab") for tab in TABS),
        extra("b", "choose_board", "Choose the board, up to 20x20"),
        extra("d", "switch_theme", "Switch between the dark and the light theme"),
        extra("k", "switch_numpad", "Switch 1–9 between reading order and the numpad's"),
        key("question_mark", "help", "Help", "Explain what is on the screen"),
        key("q", "quit", "Quit", "Quit; training is kept"),
    ]

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self.shared, self.tab = shared, "play"
        shared.complain = partial(show_error, self)
        self._play, self._where = PlayTab(shared, "play"), Label(id="where")
        self._panes: dict[str, Pane] = {"play": self._play}
        self.animation_level = "none"
        for palette in (DARK, LIGHT):
            self.register_theme(palette.theme())
        # Dark is set without telling the watcher, which would parse every style a second time.
        self.set_reactive(TttacApp.theme, DARK.name)
        self.stylesheet.set_variables(self.get_css_variables())
        if shared.preferences.theme == LIGHT.name:
            self.theme = LIGHT.name

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            tabs = Tabs(*(Tab(f"[u]{tab[0].upper()}[/]{tab[1:]}", id=f"to-{tab}") for tab in TABS))
            tabs.can_focus = False
            yield tabs
            yield self._where
        yield Container(self._play, id="panes")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.on_board_changed()
        self._play.enter()
        if self.shared.code is not None:
            self.call_next(self.action_tab, "train")

    @property
    def status(self) -> int:
        return 1 if self.shared.unsaved else super().status

    def keep_work(self) -> None:
        wait_for_unfinished(0.6)
        for pane in self._panes.values():
            pane.close()
        self.shared.close()
        wait_for_unfinished(0.2)

    async def run_action(self, *arguments: Any, **keywords: Any) -> bool:
        with shown_errors(self):
            return await super().run_action(*arguments, **keywords)
        return True

    async def _pane(self, name: str) -> Pane:
        """A tab is imported and built on first use, which keeps the launch quick."""
        if name not in self._panes:
            if len(self._panes) == 1:
                self.stylesheet.read_all([_FOLDER / f"{tab}/tab.tcss" for tab in TABS[1:]])
            pane = getattr(import_module(f"tttac.ui.{name}.tab"), f"{name.title()}Tab")(
                self.shared, name
            )
            pane.display, self._panes[name] = False, pane
            await self.screen_stack[0].query_one("#panes").mount(pane)
        return self._panes[name]

    async def action_tab(self, name: str) -> None:
        pane, left = await self._pane(name), self._panes[self.tab]
        if pane is not left:
            left.leave()
            left.display, pane.display, self.tab = False, True, name
            self.screen_stack[0].query_one(Tabs).active = f"to-{name}"
            pane.enter()

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        await self.action_tab(event.tabs.active.removeprefix("to-"))

    async def on_play_requested(self, event: PlayRequested) -> None:
        self._use(event.agent)
        with shown_errors(self):
            self._play.organiser.play_against(event.agent)
        await self.action_tab("play")

    async def on_training_requested(self, event: TrainingRequested) -> None:
        train = cast("TrainTab", await self._pane("train"))

        def begin() -> None:
            train.begin(event.start)
            self.call_next(self.action_tab, "train")

        self._go_to_board(event.start.settings.board, begin)

    async def on_position_chosen(self, event: PositionChosen) -> None:
        await self.action_tab("train" if event.purpose == "pin" else "play")
        if event.purpose == "pin":
            cast("TrainTab", self._panes["train"]).pin(event.position)
        else:
            self._play.set_up(event.position, event.purpose == "analyse")

    def on_board_changed(self) -> None:
        self.shared.prefer("board", str(self.shared.board))
        self._where.show(
            line(
                ("b", "bold $accent"),
                f" board {self.shared.board}  ",
                ("^p", "bold $accent"),
                " commands",
            )
        )

    def _use(self, opponent: Agent) -> None:
        self.shared.opponent, self.shared.board = opponent, opponent.board
        self.on_board_changed()

    def _go_to_board(self, board: Board, then: Callable[[], object]) -> None:
        def arrived(opponent: Agent) -> None:
            self._use(opponent)
            then()

        self._play.in_background(
            "board", lambda _: self.shared.opponent_on(board), arrived, awaited=True
        )

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._where:
            self.action_choose_board()

    def action_choose_board(self) -> None:
        from tttac.ui.dialogs.choosers import BoardChooser

        pane = self._panes[self.tab]
        pane.ask(
            BoardChooser(self.shared.board), lambda board: self._go_to_board(board, pane.enter)
        )

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        self.shared.prefer("theme", self.theme)

    def action_switch_numpad(self) -> None:
        numpad = not self.shared.preferences.numpad
        self.notify(f"Keys 1–9: {'numpad, 7 8 9' if numpad else 'reading order, 1 2 3'} on top")
        self.shared.prefer("numpad", numpad)
        for pane in self._panes.values():
            pane.redraw()

    def _explained_keys(self, screen: Screen[Any]) -> dict[str, tuple[DOMNode, Binding]]:
        bound = reversed(screen.active_bindings.values())
        found = {x.binding.action: (x.node, x.binding) for x in bound if x.binding.tooltip}
        return dict(reversed(found.items()))

    def action_help(self) -> None:
        from tttac.ui.dialogs.help import Help

        bindings = [binding for _, binding in self._explained_keys(self.screen).values()]
        self.push_screen(Help(self.tab.title(), self._panes[self.tab].glossary(), bindings))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action, (node, binding) in self._explained_keys(screen).items():
            if action != "command_palette":
                run = partial(self.run_action, action, node)
                yield SystemCommand(binding.tooltip, f"Key: {self.get_key_display(binding)}", run)


def make_app(
    board: str | None = None,
    agent: str | None = None,
    device: str = "auto",
    code: str | None = None,
) -> TttacApp:
    """Check the options, and build the app with its first opponent."""
    preferences, device = load_preferences(), checked_device(device)
    if code is not None and agent is None:
        board = board or str(CLASSIC)  # as in `tttac train`, whatever was played last
    opponent = _last_opponent(preferences, board) if agent is None else load(agent, board)
    return TttacApp(Shared(opponent.board, opponent, device, preferences, code, agent is not None))


def _last_opponent(preferences: Preferences, typed_board: str | None) -> Agent:
    """What the preferences name is never run as code. It may be gone, or be for another board."""
    board = CLASSIC if typed_board is None else Board.parse(typed_board)
    if typed_board is None:
        with suppress(UserError):
            board = Board.parse(preferences.board)
    with suppress(UserError):
        return load_stored(preferences.opponent, board)
    return load_stored(Preferences.opponent, board)
