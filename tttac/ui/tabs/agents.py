"""The Agents tab: profiles and autosaves."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tttac.analysis.strength import strength_in_words
from tttac.api.agents import Agent, load
from tttac.errors import UserError, printable
from tttac.game.board import Board
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.settings import flag
from tttac.profiles import store
from tttac.profiles.autosaves import list_autosaves
from tttac.profiles.names import LEVELS
from tttac.tables import aligned, short_count
from tttac.ui.guard import shown_errors
from tttac.ui.keys import key
from tttac.ui.messages import PlayRequested, TrainingRequested
from tttac.ui.screens.dialogs import Confirm, Prompt
from tttac.ui.screens.saving import save_as
from tttac.ui.tabs.base import Pane
from tttac.ui.widgets.chart import Chart
from tttac.ui.widgets.plots import strength_plot
from tttac.ui.widgets.text import MUTED, Label, entitle, line


class Entry(NamedTuple):
    group: str
    name: str
    path: Path | None  # None for a level
    columns: tuple[str, ...]

    def load(self, board: Board) -> Agent:
        if self.path is None:
            return load(self.name, board)
        agent = load(self.path)
        return replace(agent, name=self.name) if self.group == "Profiles" else agent


def _run_of(agent: Agent) -> Checkpoint:
    assert agent.checkpoint is not None
    return agent.checkpoint


def _entries(group: str, listing: store.Listing) -> list[Entry]:
    return [
        *(
            Entry(
                group,
                p.name,
                p.path,
                (p.board, p.method, strength_in_words(p.latest), short_count(p.games)),
            )
            for p in listing.profiles
        ),
        *(Entry(group, path.stem, path, ("", "", "damaged", "")) for path in listing.damaged),
    ]


class AgentsTab(Pane):
    BINDINGS = [
        key("g", "play", "Play it", "Play this agent (Enter does too)"),
        key("c", "continue_training", "Train on", "Train a copy of this agent further"),
        key("s", "save_as", "Save as", "Save a copy under a name"),
        key("r", "rename", "Rename", "Rename this profile"),
        key("x,delete", "delete", "Delete", "Delete it, after asking"),
    ]
    entries: list[Entry | None] = []  # by row; None for a heading

    def compose(self) -> ComposeResult:
        yield OptionList(classes="panel")
        with Vertical(id="about", classes="panel"):
            yield Chart()
            yield Label()

    def enter(self) -> None:
        self.on_focus()
        entitle(self.query_one(OptionList), "Agents", "Enter plays")
        self._reload()

    def on_focus(self) -> None:
        self.screen.set_focus(self.query_one(OptionList))

    def _reload(self, prefer: Path | None = None) -> None:
        def gather(_: object) -> list[Entry]:
            found = _entries("Profiles", store.list_profiles()) + _entries(
                "Autosaves", list_autosaves()
            )
            return found + [
                Entry("Levels", level, None, ("any", "a2c", "", "")) for level in LEVELS
            ]

        self.in_background("list", gather, lambda entries: self._fill(entries, prefer))

    def _fill(self, entries: list[Entry], prefer: Path | None) -> None:
        menu, before = self.query_one(OptionList), self._entry
        rows = [
            ("", "board", "method", "strength", "games"),
            *((printable(e.name), *e.columns) for e in entries),
        ]
        heading, *lines = aligned(rows, 4)
        options = [Option(line((f"  {heading}", MUTED)), disabled=True)]
        self.entries = [None]
        for group in ("Profiles", "Autosaves", "Levels"):
            members = [
                (e, text) for e, text in zip(entries, lines, strict=True) if e.group == group
            ]
            remark = (
                ""
                if members
                else ": none yet; s in Train saves one"
                if group == "Profiles"
                else ": none yet"
            )
            options.append(Option(line((group, "bold $accent"), (remark, MUTED)), disabled=True))
            options += [Option(Content(f"  {text}")) for _, text in members]
            self.entries += [None, *(entry for entry, _ in members)]
        menu.set_options(options)
        prefer = prefer or (before.path if before else None)
        rows_of = [(not prefer or e.path != prefer, row) for row, e in enumerate(self.entries) if e]
        menu.highlighted = min(rows_of)[1]

    @property
    def _entry(self) -> Entry | None:
        row = self.query_one(OptionList).highlighted
        return None if row is None else self.entries[row]

    def _chosen(self) -> Entry:
        if not (entry := self._entry):
            raise UserError("choose an agent first")
        return entry

    def on_option_list_option_highlighted(self) -> None:
        chart, about = self.query_one(Chart), self.query_one(Label)
        entry, board = self._chosen(), self.shared.board
        entitle(self.query_one("#about"), printable(entry.name))

        def show(saved: Checkpoint) -> None:
            chart.show(replace(strength_plot(saved.history), markers=()))
            settings = saved.settings.in_effect().items()
            about.show(
                Content(" ").join(line((f"{flag(x)}=", MUTED), text) for x, text in settings)
            )

        def failed(error: UserError) -> None:
            chart.show(None)
            about.show((str(error), "$error"))

        self.in_background("about", lambda _: _run_of(entry.load(board)), show, failed=failed)

    def on_option_list_option_selected(self) -> None:
        with shown_errors(self):
            self.action_play()

    def action_play(self) -> None:
        self.post_message(PlayRequested(self._chosen().load(self.shared.board)))

    def action_continue_training(self) -> None:
        self.post_message(TrainingRequested(_run_of(self._chosen().load(self.shared.board))))

    def action_save_as(self) -> None:
        entry, board = self._chosen(), self.shared.board
        save_as(self, lambda: _run_of(entry.load(board)), self._reload)

    def action_rename(self) -> None:
        if not (entry := self._entry) or entry.group != "Profiles":
            raise UserError("only profiles have names; s saves this under one")
        self.app.push_screen(
            Prompt("Rename to", entry.name, lambda new: self._reload(store.rename(entry.name, new)))
        )

    def action_delete(self) -> None:
        if not (entry := self._entry) or not (path := entry.path):
            raise UserError("the levels are part of the program")

        def delete(_: bool) -> None:
            store.delete(path)
            self._reload()

        self.ask(Confirm(f"Delete {printable(entry.name)} for good?", "Delete"), delete)
