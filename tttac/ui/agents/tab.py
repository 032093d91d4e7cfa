"""The Agents tab: the keys that play, copy, rename, delete and compare agents."""

from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.reactive import var

from tttac.evaluation.agents import Agent, load
from tttac.storage import store
from tttac.storage.checkpoint import Checkpoint
from tttac.support.errors import UserError, printable
from tttac.ui.agents.agent_list import PROFILES, AgentList, AgentRow, stored_entries
from tttac.ui.agents.details import VIEWS, About, DetailsRequest, Facts
from tttac.ui.dialogs.base import Confirm, Prompt
from tttac.ui.dialogs.save_agent import save_agent
from tttac.ui.dialogs.settings_form import settings_glossary
from tttac.ui.guard import shown_errors
from tttac.ui.keys import extra, key
from tttac.ui.messages import PlayRequested, TrainingRequested
from tttac.ui.pane import Pane
from tttac.ui.state import Shared
from tttac.ui.widgets.text import entitle


def _run_of(agent: Agent) -> Checkpoint:
    if agent.checkpoint is None:
        raise UserError(f"{printable(agent.name)} has no network to train")
    return agent.checkpoint


class AgentsTab(Pane):
    BINDINGS = [
        key("g", "play", "Play", "Play this agent (Enter does too)"),
        key("c", "continue_training", "Train on", "Train a copy of this agent further"),
        key("v", "switch_view", "View", "Switch between its run and its mistakes"),
        key("o", "tournament", "Tournament", "Play this board's profiles against one another"),
        key("f", "open", "File", "Open a file or a name: a .py file is run, with your rights"),
        key("s", "save_as", "Save", "Save a copy under a name"),
        extra("r", "rename", "Rename this profile"),
        extra("x,delete", "delete", "Delete it, after asking"),
        extra("right", "browse(1)", "Show the next mistake"),
        extra("left", "browse(-1)", "Show the previous mistake"),
    ]
    view = var(VIEWS[0], init=False)

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self._opened: dict[str, Agent] = {}

    def compose(self) -> ComposeResult:
        yield AgentList(classes="panel")
        yield About(id="about", classes="panel")

    @property
    def entries(self) -> list[AgentRow | None]:
        return list(self.query_one(AgentList).entries)

    def enter(self) -> None:
        self.on_focus()
        entitle(self.query_one(AgentList), "Agents", "Enter plays · r renames · x deletes")
        if (opponent := self.shared.opponent).from_code:  # the user has named it in Play
            self._opened[opponent.name] = opponent
        self.redraw()
        self._reload()

    def glossary(self) -> list[tuple[str, str]]:
        facts = self.query_one(About).facts
        run = facts.agent.checkpoint if isinstance(facts, Facts) else None
        return super().glossary() + (settings_glossary(run.settings) if run else [])

    def redraw(self) -> None:
        self.query_one(About).numpad = self.shared.preferences.numpad

    def on_focus(self) -> None:
        self.screen.set_focus(self.query_one(AgentList))

    def _reload(self, prefer: Path | str | None = None) -> None:
        def fill(stored: list[AgentRow]) -> None:
            self.query_one(AgentList).fill(
                [*map(AgentRow.of, self._opened.values()), *stored], prefer
            )

        self.in_background("list", lambda _: stored_entries(), fill, awaited=True)

    def _chosen(self) -> AgentRow:
        if not (entry := self.query_one(AgentList).entry):
            raise UserError("choose an agent first")
        return entry

    def _with_agent(self, then: Callable[[Agent], object]) -> None:
        entry, board = self._chosen(), self.shared.board
        self.in_background("load", lambda _: entry.load(board), then, awaited=True)

    def _describe(self) -> None:
        if entry := self.query_one(AgentList).entry:
            self.query_one(About).request = DetailsRequest(entry, self.shared.board, self.view)

    on_option_list_option_highlighted = watch_view = _describe

    def on_option_list_option_selected(self) -> None:
        with shown_errors(self):
            self.action_play()

    def action_switch_view(self) -> None:
        self.view = VIEWS[1 - VIEWS.index(self.view)]

    def action_browse(self, change: int) -> None:
        about = self.query_one(About)
        about.browse(about.mistake + change)

    def action_play(self) -> None:
        self._with_agent(lambda agent: self.post_message(PlayRequested(agent)))

    def action_continue_training(self) -> None:
        self._with_agent(lambda agent: self.post_message(TrainingRequested(_run_of(agent))))

    def action_tournament(self) -> None:
        from tttac.ui.dialogs.tournament import TournamentScreen

        board = self.shared.board
        entries = [x.contestant for x in self.entries if x and x.competes_on(board)]
        self.app.push_screen(TournamentScreen(entries, board))

    def action_open(self) -> None:
        def opened(agent: Agent) -> None:
            self._opened[agent.name] = agent
            self._reload(agent.name)

        def placed(text: str) -> Agent:
            agent = load(text.strip())
            return agent if agent.has_own_board else agent.on(self.shared.board)

        def named(text: str) -> None:
            self.in_background("open", lambda _: placed(text), opened, awaited=True)

        note = "A profile's file, FILE.py or a name. Code is run, with your rights."
        self.ask(Prompt("Open an agent", "", str, note), named)

    def action_save_as(self) -> None:
        entry, board = self._chosen(), self.shared.board
        save_agent(self, lambda: entry.load(board), self._reload)

    def action_rename(self) -> None:
        if (entry := self._chosen()).group != PROFILES:
            raise UserError("only profiles have names; s saves this under one")
        self.app.push_screen(
            Prompt("Rename to", entry.name, lambda new: self._reload(store.rename(entry.name, new)))
        )

    def action_delete(self) -> None:
        if not (path := (entry := self._chosen()).path):
            raise UserError("only profiles and autosaves can be deleted")

        def delete(_: bool) -> None:
            store.delete(path)
            self._reload()

        self.ask(Confirm(f"Delete {printable(entry.name)} for good?", "Delete"), delete)
