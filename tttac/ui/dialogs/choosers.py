"""Choosing an agent or a board."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from tttac.agent.search.player import split_budget
from tttac.evaluation.agents import Agent, load, load_stored
from tttac.evaluation.player_rating import player_rating, suggested_opponent
from tttac.evaluation.strength_summary import strength_in_words
from tttac.game.board import Board
from tttac.storage.agents_by_name import built_in_name
from tttac.storage.files import SUFFIX
from tttac.storage.levels import (
    BLURBS,
    RUNGS,
    SEARCH_BUDGET,
    SEARCHING_LEVEL,
    level_rating,
    same_level,
)
from tttac.storage.store import list_profiles
from tttac.support.errors import UserError
from tttac.ui.dialogs.file_picker import FilePicker
from tttac.ui.dialogs.menu import Menu
from tttac.ui.state import Shared
from tttac.ui.widgets.text import short_path

_BOARDS = {
    "3x3": "tic-tac-toe, which is solved exactly",
    "4x4": "four in a row, also solved exactly",
    "5x5:4": "four in a row; careful play draws",
    "6x6:4": "four in a row, with short games",
    "6x7:4": "Connect Four's board, without gravity",
    "9x9:5": "gomoku on a small board",
    "15x15:5": "gomoku",
    "19x19:5": "gomoku on a Go board",
}


class AgentEntry(NamedTuple):
    name: str
    description: str
    note: str = ""
    """Shown at the right end of the row: a strength or a rating."""
    is_agent: bool = True


_FILE_ENTRY = AgentEntry("file…", "pick your own .py agent, or a profile's file", is_agent=False)


def agent_file_picker() -> FilePicker:
    """It also takes a name, such as `lines` or `mine.py:Agent`, so the file need not exist."""
    note = "A .py file is run, with your rights."
    return FilePicker("Open an agent", [".py", SUFFIX], accept=None, note=note)


class AgentChooser(Menu[Agent | str]):
    """Answers with an agent for the present board, or with a key of `others`.

    With `rated`, the user will play the agent, so it shows their rating and suggests a level.
    """

    def __init__(
        self,
        heading: str,
        shared: Shared,
        others: Mapping[str, str] | None = None,
        search: bool = False,
        rated: bool = False,
    ) -> None:
        super().__init__(heading)
        self._shared = shared
        self._others = others or {}
        self._may_search = search
        self._is_rated = rated
        self._trainee = shared.trainee()
        self._entries: list[AgentEntry] = []
        if search:
            self.placeholder = "Type to filter. Add +400 or +1s to make an agent search."

    def on_mount(self) -> None:
        self.in_background(
            "list", lambda _: self._list_entries(), self._show, awaited=True, patience=0.01
        )

    def _list_entries(self) -> list[AgentEntry]:
        """The ladder comes first, except on 3×3, where `easy`, `medium` and `hard` are enough."""
        first = self._ladder_entries()
        last = self._built_in_entries()
        if self._shared.board.classic:
            first, last = last, first
        entries = first
        if self._trainee:
            entries.append(AgentEntry("trainee", "the agent in Train, as it is now"))
        entries.extend(_profile_entries(self._shared.board))
        opponent = self._shared.opponent
        is_listed = any(entry.name == opponent.name for entry in [*entries, *last])
        if not is_listed and (self._may_search or not opponent.base):
            description = "runs the file again" if opponent.from_code else "your present opponent"
            entries.append(AgentEntry(opponent.name, description))
        for name, description in self._others.items():
            entries.append(AgentEntry(name, description, is_agent=False))
        return [*entries, *last, _FILE_ENTRY]

    def _ladder_entries(self) -> list[AgentEntry]:
        board = self._shared.board
        suggested = suggested_opponent(self._shared.preferences.ratings, board)
        entries = []
        for level, rung in RUNGS.items():
            name = built_in_name(level)
            note = f"{level_rating(level, board):4}"
            if name == suggested and self._is_rated:
                note = f"suggested {note}"
            if level != SEARCHING_LEVEL:
                entries.append(AgentEntry(name, rung.description, note))
            elif self._may_search:
                entries.append(AgentEntry(f"{name}+{SEARCH_BUDGET}", rung.description, note))
        return entries

    def _built_in_entries(self) -> list[AgentEntry]:
        board = self._shared.board
        entries = []
        for name, description in BLURBS.items():
            rating = level_rating(name, board)
            if rating is not None and not board.classic:
                description = f"the same as {same_level(name, board)}"
            if name != "minimax" or board.solvable:
                entries.append(AgentEntry(name, description, f"{rating or '':4}"))
            if name == "hard" and self._may_search:
                entries.append(AgentEntry("hard+1s", "hard, thinking ahead for a second a move"))
        return entries

    def _show(self, entries: list[AgentEntry]) -> None:
        self._entries = entries
        names = [entry.name for entry in entries]
        opponent = self._shared.opponent.name
        self.fill(
            [(short_path(entry.name), entry.description) for entry in entries],
            picked=names.index(opponent) if opponent in names else 0,
            notes=[entry.note for entry in entries],
        )
        if self._is_rated:
            self.show_note(_own_rating_in_words(self._shared))

    def filter_text(self, typed: str) -> str:
        """What follows a + is a search budget for the picked agent."""
        return typed.partition("+")[0].strip()

    def is_answer(self, typed: str) -> bool:
        """A path never picks a listed agent whose name happens to contain it."""
        return any(part in typed.lower() for part in (".py", SUFFIX, "/", os.sep))

    def choose(self, row: int | None, typed: str) -> None:
        if row is None:
            self._load_and_finish(typed)
            return
        entry = self._entries[row]
        budget = self.typed.partition("+")[2]
        if entry is _FILE_ENTRY:
            self.ask(agent_file_picker(), self._load_and_finish)
        elif not entry.is_agent:
            self.action_finish(entry.name)
        elif budget and not self.is_answer(self.typed):
            name, _ = split_budget(entry.name)
            self._load_and_finish(f"{name}+{budget}")
        else:
            self._load_and_finish(entry.name)

    def _load_and_finish(self, name: str) -> None:
        self.show_note("Loading…")
        self.in_background(
            "load",
            lambda _: self._load(name),
            self.action_finish,
            failed=self.show_problem,
            awaited=True,
        )

    def _load(self, name: str) -> Agent:
        base_name, budget = split_budget(name)
        agent = self._unsaved_agent(base_name)
        if agent is None:
            agent = load(name, self._shared.board)
        elif budget:
            agent = agent.searching(budget)
        if agent.base and not self._may_search:
            raise UserError("this needs an agent that does not search: leave out the +")
        return agent

    def _unsaved_agent(self, name: str) -> Agent | None:
        """The agent of that name, if it exists only in memory."""
        if name.lower() == "trainee" and self._trainee:
            return self._trainee.on(self._shared.board)
        opponent = self._shared.opponent.base or self._shared.opponent
        if name == opponent.name and _is_gone(opponent):
            return opponent
        return None


def _own_rating_in_words(shared: Shared) -> str:
    rating, games = player_rating(shared.preferences.ratings, shared.board)
    if games == 0:
        return "The numbers are ratings. To get yours, hide the hints with z and play."
    rated_games = "1 game" if games == 1 else f"{games} games"
    return f"Your rating is {rating:.0f}, from {rated_games} without hints or undo."


def _profile_entries(board: Board) -> list[AgentEntry]:
    entries = []
    for profile in list_profiles().profiles:
        if Board.parse(profile.board).k == board.k and profile.name.isprintable():
            description = f"{profile.method} on {profile.board}"
            entries.append(AgentEntry(profile.name, description, strength_in_words(profile.latest)))
    return entries


def _is_gone(agent: Agent) -> bool:
    """Whether it is no longer stored, like a deleted profile or the trainee of an earlier run."""
    if agent.from_code:
        return False
    try:
        load_stored(agent.name)
    except UserError:
        return True
    return False


class BoardChooser(Menu[Board]):
    placeholder = "Pick one, or type rows x columns : k, up to 20x20"

    def __init__(self, current: Board) -> None:
        super().__init__("Board")
        self._current = str(current)
        self._boards = dict(_BOARDS)
        self._boards.setdefault(self._current, "the present board")

    def on_mount(self) -> None:
        self.fill(self._boards.items(), picked=list(self._boards).index(self._current))

    def is_answer(self, typed: str) -> bool:
        """`5x5` means that board, although the list has `5x5:4`."""
        try:
            Board.parse(typed)
        except UserError:
            return False
        return True

    def choose(self, row: int | None, typed: str) -> None:
        name = typed if row is None else list(self._boards)[row]
        self.action_finish(Board.parse(name))
