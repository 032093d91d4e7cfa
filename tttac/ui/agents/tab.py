"""The Agents tab: the keys that play, copy, rename, delete and compare agents."""

from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from tttac.evaluation.agents import Agent, load
from tttac.storage import store
from tttac.support.errors import UserError, printable
from tttac.ui.agents.agent_list import PROFILES, AgentList, AgentRow, stored_rows
from tttac.ui.agents.details import VIEWS, AgentDetails
from tttac.ui.dialogs.base import Confirm, Field, Prompt
from tttac.ui.dialogs.choosers import agent_file_picker
from tttac.ui.dialogs.saving import save_agent
from tttac.ui.dialogs.settings_form import settings_glossary
from tttac.ui.keys import extra, key
from tttac.ui.messages import PlayRequested, TrainingRequested
from tttac.ui.pane import Pane
from tttac.ui.panel import shown_errors
from tttac.ui.state import Shared
from tttac.ui.widgets.text import set_border_text


class AgentsTab(Pane):
    BINDINGS = [
        key("g", "play", "Play", "Play a game against this agent (Enter does too)"),
        key("c", "continue_training", "Train on", "Continue training a copy of this agent"),
        key("i", "next_view", "More", "Show its settings, then its mistakes, then its summary"),
        key("n", "tournament", "Tournament", "Start a new tournament among this board's agents"),
        key("f", "open", "File", "Open an agent's file; a .py file is run, with your rights"),
        key("s", "save_as", "Save", "Save a copy of this agent as a profile"),
        extra("slash", "start_filter", "Filter the list"),
        extra("r", "reload", "Read the list of agents again"),
        extra("f2", "rename", "Rename this profile"),
        extra("delete,backspace", "delete", "Delete this profile or autosave, after asking"),
        # Without priority, the list's own arrow keys would hide these two from the help.
        Binding("right", "browse(1)", tooltip="Show the next mistake", show=False, priority=True),
        Binding(
            "left", "browse(-1)", tooltip="Show the previous mistake", show=False, priority=True
        ),
        # These three reach the tab while the filter has the focus.
        Binding("up", "step('cursor_up')", show=False),
        Binding("down", "step('cursor_down')", show=False),
        Binding("escape", "clear_filter", show=False),
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self._opened: dict[str, Agent] = {}
        self._rows: list[AgentRow] = []
        self._view = VIEWS[0]
        self._filter = Field(placeholder="Type to filter. Enter keeps the filter, and Esc ends it.")
        self._filter.display = False
        self._list = AgentList(compact=True)
        self._details = AgentDetails(id="about", classes="panel")

    def compose(self) -> ComposeResult:
        with Vertical(id="agent-list", classes="panel") as panel:
            set_border_text(
                panel, "Agents", "Enter plays · / filters · F2 renames · Delete deletes"
            )
            yield self._filter
            yield self._list
        yield self._details

    def enter(self) -> None:
        self.on_focus()
        opponent = self.shared.opponent
        if opponent.from_code:  # The user has named it in Play.
            self._opened[opponent.name] = opponent
        self.redraw()
        self._reload()

    def on_focus(self) -> None:
        self.screen.set_focus(self._list)

    def redraw(self) -> None:
        self._details.numpad = self.shared.preferences.numpad

    def glossary(self) -> list[tuple[str, str]]:
        words = super().glossary()
        facts = self._details.facts
        if facts and facts.agent.checkpoint:
            words.extend(settings_glossary(facts.agent.checkpoint.settings))
        return words

    # The list

    def _reload(self, select: Path | str | None = None) -> None:
        def show(stored: list[AgentRow]) -> None:
            opened = [AgentRow.of(agent) for agent in self._opened.values()]
            self._rows = opened + stored
            if select:
                self.action_clear_filter()  # It could hide the agent to select.
            self._fill(select)

        board = self.shared.board
        self.in_background("list", lambda _: stored_rows(board), show, awaited=True)

    def _fill(self, select: Path | str | None = None) -> None:
        self._list.fill(self._rows, self._filter.value, select)
        if self._list.entry is None:
            self._details.clear()

    def action_reload(self) -> None:
        self._reload()

    def action_start_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def action_clear_filter(self) -> None:
        self._filter.clear()
        self.on_input_submitted()

    def on_input_changed(self) -> None:
        self._fill()

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self._list)
        self._filter.display = bool(self._filter.value)

    async def action_step(self, action: str) -> None:
        await self._list.run_action(action)

    # The highlighted agent

    def _highlighted(self) -> AgentRow:
        if self._list.entry is None:
            raise UserError("choose an agent first")
        return self._list.entry

    def _load_highlighted(self, then: Callable[[Agent], object]) -> None:
        row = self._highlighted()
        board = self.shared.board
        self.in_background("load", lambda _: row.load(board), then, awaited=True)

    def on_option_list_option_highlighted(self) -> None:
        if self._list.entry:
            self._details.describe(self._list.entry, self.shared.board, self._view)

    def on_option_list_option_selected(self) -> None:
        with shown_errors(self):
            self.action_play()

    def action_next_view(self) -> None:
        row = self._highlighted()
        self._view = VIEWS[(VIEWS.index(self._view) + 1) % len(VIEWS)]
        self._details.describe(row, self.shared.board, self._view)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In the filter, ← and → move the cursor."""
        return action != "browse" or not self._filter.has_focus

    def action_browse(self, change: int) -> None:
        self._details.mistake_index += change

    def action_play(self) -> None:
        self._load_highlighted(lambda agent: self.post_message(PlayRequested(agent)))

    def action_continue_training(self) -> None:
        def train(agent: Agent) -> None:
            if agent.checkpoint is None:
                raise UserError(f"{printable(agent.name)} has no network to train")
            self.post_message(TrainingRequested(agent.checkpoint))

        self._load_highlighted(train)

    def action_save_as(self) -> None:
        row = self._highlighted()
        board = self.shared.board
        save_agent(self, lambda: row.load(board), self._reload)

    def action_rename(self) -> None:
        row = self._highlighted()
        if row.group != PROFILES:
            raise UserError("only a profile can be renamed; s saves this agent as one")

        def rename(new_name: str) -> None:
            path = store.rename(row.name, new_name)
            self._reload(select=path)

        self.app.push_screen(Prompt("Rename to", row.name, rename))

    def action_delete(self) -> None:
        row = self._highlighted()
        path = row.path
        if path is None:
            raise UserError("only profiles and autosaves can be deleted")

        def delete(_: bool) -> None:
            store.delete(path)
            self._reload()

        question = f"Delete {printable(row.name)}? This cannot be undone."
        self.ask(Confirm(question, "Delete"), delete)

    # Other agents

    def action_tournament(self) -> None:
        from tttac.ui.dialogs.tournament import TournamentScreen

        board = self.shared.board
        entries = [row.opened or row.key for row in self._rows if row.competes_on(board)]
        self.app.push_screen(TournamentScreen(entries, board))

    def action_open(self) -> None:
        def read(typed: str) -> Agent:
            agent = load(typed)
            if agent.has_own_board:
                return agent
            return agent.on(self.shared.board)

        def add(agent: Agent) -> None:
            self._opened[agent.name] = agent
            self._reload(select=agent.name)

        def picked(typed: str) -> None:
            self.in_background("open", lambda _: read(typed), add, awaited=True)

        self.ask(agent_file_picker(), picked)
