"""The list in the Agents tab: opened agents, profiles, autosaves and levels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.strength_summary import strength_in_words
from tttac.game.board import Board
from tttac.storage import store
from tttac.storage.agents_by_name import built_in_name, is_built_in
from tttac.storage.autosaves import list_autosaves
from tttac.storage.names import LADDER, LEVELS
from tttac.support.tables import aligned, short_count
from tttac.ui.agents.descriptions import built_in_description
from tttac.ui.widgets.text import MUTED, line, matches, short_path

OPENED = "Opened"
PROFILES = "Profiles"
AUTOSAVES = "Autosaves"
BUILT_IN = "Levels"
_WHEN_EMPTY = {
    PROFILES: "none yet. Press s in Train to save one.",
    AUTOSAVES: "none yet. Train keeps each run here.",
}
_COLUMN_TITLES = ("", "strength", "board", "method", "games")


@dataclass(frozen=True)
class AgentRow:
    group: str
    name: str
    strength: str = ""
    board: str = ""
    method: str = ""
    games: str = ""
    path: Path | None = None
    opened: Agent | None = None
    """An agent that the user named. It is kept, because loading it again could run its code."""

    @classmethod
    def of(cls, agent: Agent) -> "AgentRow":
        strength = ""
        if agent.checkpoint and not agent.base and not is_built_in(agent.player):
            strength = strength_in_words(agent.checkpoint.history.latest)
        return cls(OPENED, agent.name, strength, str(agent.board), opened=agent)

    @property
    def key(self) -> Path | str:
        return self.path or self.name

    @property
    def cells(self) -> tuple[str, ...]:
        return short_path(self.name), self.strength, self.board, self.method, self.games

    def competes_on(self, board: Board) -> bool:
        if self.group == PROFILES:
            # A damaged profile has no board. It enters, so that the result names it as not graded.
            return self.board in (str(board), "")
        if self.group == BUILT_IN:
            return self.name in LEVELS  # The ladder has its ratings already, and would take long.
        return self.group == OPENED

    def load(self, board: Board) -> Agent:
        if self.opened:
            return self.opened
        if self.path is None:
            return load_stored(self.name, board)
        agent = load_stored(self.path)
        if self.group == PROFILES:
            return replace(agent, name=self.name)
        return agent


def _rows_of(group: str, listing: store.Listing) -> list[AgentRow]:
    rows = []
    for saved in listing.profiles:
        strength = strength_in_words(saved.latest)
        games = short_count(saved.games) if saved.games else ""
        rows.append(
            AgentRow(group, saved.name, strength, saved.board, saved.method, games, saved.path)
        )
    for path in listing.damaged:
        rows.append(AgentRow(group, path.stem, "damaged", path=path))
    return rows


def stored_rows(board: Board) -> list[AgentRow]:
    """On 3×3, `easy`, `medium` and `hard` are enough. Other boards also list the ladder."""
    levels = list(LEVELS)
    if not board.classic:
        levels.extend(built_in_name(level) for level in LADDER)
    return [
        *_rows_of(PROFILES, store.list_profiles()),
        *_rows_of(AUTOSAVES, list_autosaves()),
        *(AgentRow(BUILT_IN, level) for level in levels),
    ]


class AgentList(OptionList):
    entries: Sequence[AgentRow | None] = ()
    """The agent on each line, or None where the line is a heading."""

    @property
    def entry(self) -> AgentRow | None:
        if self.highlighted is None:
            return None
        return self.entries[self.highlighted]

    def on_resize(self) -> None:
        self.scroll_to_highlight()

    def fill(self, rows: list[AgentRow], wanted: str, select: Path | str | None = None) -> None:
        """Show the rows that match `wanted`. The highlight goes to `select`, or else stays."""
        if select is None and self.entry:
            select = self.entry.key
        lines = _lines(rows, wanted)
        self.entries = [row for row, _ in lines]
        self.set_options(Option(text, disabled=row is None) for row, text in lines)
        line_of = {row.key: index for index, row in enumerate(self.entries) if row}
        first_line = min(line_of.values(), default=None)
        self.highlighted = line_of.get(select or "", first_line)


def _lines(rows: list[AgentRow], wanted: str) -> list[tuple[AgentRow | None, Content]]:
    titles, *texts = aligned([_COLUMN_TITLES, *(row.cells for row in rows)], text_columns=4)
    name_width = titles.index("strength")
    groups: dict[str, list[tuple[AgentRow, Content]]] = {
        group: [] for group in (OPENED, PROFILES, AUTOSAVES, BUILT_IN)
    }
    for row, text in zip(rows, texts, strict=True):
        if row.group == BUILT_IN:
            text = text.ljust(name_width) + built_in_description(row.name)
        if matches(wanted, text):
            groups[row.group].append((row, Content(f"  {text}")))

    lines: list[tuple[AgentRow | None, Content]] = []
    if groups[OPENED] or groups[PROFILES] or groups[AUTOSAVES]:
        lines.append((None, line((f"  {titles}", MUTED))))
    for group, members in groups.items():
        if members:
            lines.append((None, line((group, "bold $accent"))))
            lines.extend(members)
        elif group in _WHEN_EMPTY and not wanted:
            lines.append((None, line((group, "bold $accent"), (f": {_WHEN_EMPTY[group]}", MUTED))))
    if not lines:
        lines.append((None, line(("No agent matches. Esc shows them all again.", MUTED))))
    return lines
