"""The list in the Agents tab: profiles, autosaves, levels, and agents opened by name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.strength_summary import strength_in_words
from tttac.game.board import Board
from tttac.storage import store
from tttac.storage.autosaves import list_autosaves
from tttac.storage.names import LEVELS
from tttac.support.errors import printable
from tttac.support.tables import aligned, short_count
from tttac.ui.widgets.text import MUTED, line

OPENED, PROFILES, AUTOSAVES = "Opened", "Profiles", "Autosaves"
_WHEN_EMPTY = {PROFILES: ": none yet; s in Train saves one", AUTOSAVES: ": none yet"}
_LONGEST_NAME = 40


class AgentRow(NamedTuple):
    group: str
    name: str
    columns: tuple[str, ...]
    path: Path | None = None
    opened: Agent | None = None  # loaded when the user named it, and never again unasked

    @classmethod
    def of(cls, agent: Agent) -> "AgentRow":
        return cls(OPENED, agent.name, (str(agent.board), "", "", ""), opened=agent)

    @property
    def key(self) -> Path | str:
        return self.path or self.name

    @property
    def contestant(self) -> Agent | Path | str:
        return self.opened or self.key

    def competes_on(self, board: Board) -> bool:
        """A damaged profile does, so that the result says that it was not graded."""
        is_for_board = self.columns[0] in (str(board), "any", "")
        return self.group == OPENED or (self.group != AUTOSAVES and is_for_board)

    def load(self, board: Board) -> Agent:
        if self.opened:
            return self.opened
        if self.path is None:
            return load_stored(self.name, board)
        agent = load_stored(self.path)
        return replace(agent, name=self.name) if self.group == PROFILES else agent


def _listed(group: str, listing: store.Listing) -> list[AgentRow]:
    sound = [
        AgentRow(group, x.name, (x.board, x.method, strength_in_words(x.latest), games), x.path)
        for x in listing.profiles
        for games in [short_count(x.games) if x.games else ""]
    ]
    return sound + [AgentRow(group, x.stem, ("", "", "damaged", ""), x) for x in listing.damaged]


def stored_entries() -> list[AgentRow]:
    return [
        *_listed(PROFILES, store.list_profiles()),
        *_listed(AUTOSAVES, list_autosaves()),
        *(AgentRow("Levels", level, ("any", "", "", "")) for level in LEVELS),
    ]


def _shortened(name: str) -> str:
    """A path ends with what tells it from others."""
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"


class AgentList(OptionList):
    entries: Sequence[AgentRow | None] = ()  # by row; None for a heading

    @property
    def entry(self) -> AgentRow | None:
        return None if self.highlighted is None else self.entries[self.highlighted]

    def on_resize(self) -> None:
        self.scroll_to_highlight()

    def fill(self, entries: list[AgentRow], prefer: Path | str | None = None) -> None:
        prefer = prefer or (self.entry.key if self.entry else None)
        table = [(_shortened(entry.name), *entry.columns) for entry in entries]
        heading, *texts = aligned([("", "board", "method", "strength", "games"), *table], 4)
        rows: list[tuple[AgentRow | None, Content]] = [(None, line((f"  {heading}", MUTED)))]
        for group in (OPENED, PROFILES, AUTOSAVES, "Levels"):
            members = [
                (entry, Content(f"  {text}"))
                for entry, text in zip(entries, texts, strict=True)
                if entry.group == group
            ]
            if members or group in _WHEN_EMPTY:
                remark = "" if members else _WHEN_EMPTY[group]
                rows += [(None, line((group, "bold $accent"), (remark, MUTED))), *members]
        self.entries = [entry for entry, _ in rows]
        self.set_options(Option(text, disabled=entry is None) for entry, text in rows)
        ranked = [(entry.key != prefer, row) for row, entry in enumerate(self.entries) if entry]
        self.highlighted = min(ranked)[1]
