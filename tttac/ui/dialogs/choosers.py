"""Choosing an agent or a board."""

from collections.abc import Mapping

from tttac.agent.search.player import split_budget
from tttac.evaluation.agents import Agent, load, load_stored
from tttac.evaluation.strength_summary import strength_in_words
from tttac.game.board import Board
from tttac.storage.levels import BLURBS
from tttac.storage.store import list_profiles
from tttac.support.errors import UserError, printable
from tttac.ui.dialogs.menu import Menu
from tttac.ui.state import Shared

_BOARDS = {
    "3x3": "tic-tac-toe; everything is exact",
    "4x4": "a draw, and still provably so",
    "5x5:4": "a draw with care",
    "6x6:4": "quick and sharp",
    "6x7:4": "four in a row, without gravity",
    "9x9:5": "small gomoku",
    "15x15:5": "gomoku",
    "19x19:5": "gomoku on a Go board",
}


class AgentChooser(Menu[Agent | str]):
    """Answers with an agent for the present board, or with a key of `others`."""

    def __init__(
        self,
        heading: str,
        shared: Shared,
        others: Mapping[str, str] | None = None,
        search: bool = False,
    ) -> None:
        super().__init__(heading)
        self._shared, self._others, self._search = shared, dict(others or {}), search
        self._trainee = shared.trainee()
        self._entries: list[str] = []
        self.placeholder = "or type a name or FILE.py" + "; +400 or +1s adds search" * search

    def on_mount(self) -> None:
        self.in_background(
            "list", lambda _: self._agents(), self._list, awaited=True, patience=0.01
        )

    def _agents(self) -> dict[str, str]:
        board, agents = self._shared.board, {}
        for name, blurb in BLURBS.items():
            if name != "minimax" or board.solvable:
                agents[name] = blurb
            if name == "hard" and self._search:
                agents["hard+1s"] = "hard, thinking ahead for a second a move"
        if self._trainee:
            agents["trainee"] = "the agent in Train, as it is now"
        for saved in list_profiles().profiles:
            if Board.parse(saved.board).k == board.k and saved.name.isprintable():
                agents[saved.name] = (
                    f"{saved.method} on {saved.board}, {strength_in_words(saved.latest)}"
                )
        present = self._shared.opponent
        if self._search or not present.base:
            again = "runs the file again" if present.from_code else "your present opponent"
            agents.setdefault(present.name, again)
        return agents

    def _list(self, agents: dict[str, str]) -> None:
        self._entries, current = [*agents, *self._others], self._shared.opponent.name
        rows = [(_label(name), blurb) for name, blurb in (agents | self._others).items()]
        self.fill(rows, self._entries.index(current) if current in agents else 0)

    def filter_text(self, typed: str) -> str:
        return typed.rsplit("+", 1)[0].strip()

    def choose(self, row: int | None, typed: str) -> None:
        picked = "" if row is None else self._entries[row]
        if not typed and picked in self._others:
            self.action_finish(picked)
            return
        if picked and self.filter_text(self.typed) != self.typed:
            typed = split_budget(picked)[0] + "+" + self.typed.rpartition("+")[2]
        self.show_note("Loading…")
        self.in_background(
            "load",
            lambda _: self._load(typed or picked),
            self.action_finish,
            failed=self.show_problem,
            awaited=True,
        )

    def _load(self, name: str) -> Agent:
        board, (bare, budget) = self._shared.board, split_budget(name)
        present = self._shared.opponent.base or self._shared.opponent
        in_memory = None
        if bare.lower() == "trainee" and self._trainee:
            in_memory = self._trainee.on(board)
        elif bare == present.name and _is_gone(present):
            in_memory = present
        if in_memory:
            agent = in_memory.searching(budget) if budget else in_memory
        else:
            agent = load(name, board)
        if agent.base and not self._search:
            raise UserError("this needs an agent that does not search: leave out the +")
        return agent


def _is_gone(agent: Agent) -> bool:
    """Whether it is no longer stored, as a deleted profile or the trainee of an earlier launch."""
    if agent.from_code:
        return False
    try:
        load_stored(agent.name)
    except UserError:
        return True
    return False


def _label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 40 else f"…{name[-39:]}"


class BoardChooser(Menu[Board]):
    placeholder = "or type rows x columns : k, up to 20x20"

    def __init__(self, current: Board) -> None:
        super().__init__("Board")
        self._boards = _BOARDS | {str(current): _BOARDS.get(str(current), "the present board")}
        self._current = str(current)

    def on_mount(self) -> None:
        self.fill(self._boards.items(), list(self._boards).index(self._current))

    def is_answer(self, typed: str) -> bool:
        try:
            Board.parse(typed)
        except UserError:
            return False
        return True

    def choose(self, row: int | None, typed: str) -> None:
        self.action_finish(Board.parse(typed or list(self._boards)[row or 0]))
