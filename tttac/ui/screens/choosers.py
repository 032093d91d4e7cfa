"""Choosing an agent or a board."""

from collections.abc import Mapping

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList

from tttac.analysis.strength import strength_in_words
from tttac.api.agents import Agent, load
from tttac.api.levels import BLURBS
from tttac.game.board import Board
from tttac.profiles.store import list_profiles
from tttac.tables import aligned
from tttac.ui.screens.dialogs import Dialog, Field
from tttac.ui.state import Shared

_BOARDS = {
    "3x3": "tic-tac-toe; everything is exact",
    "4x4": "a draw, and still provably so",
    "5x5:4": "a draw with care",
    "6x6:4": "quick and sharp",
    "6x7:4": "four in a row, without gravity",
    "9x9:5": "small gomoku",
    "15x15:5": "gomoku",
}


class AgentChooser(Dialog[Agent | str]):
    """Answers with an agent for the present board, or with a key of `others`."""

    def __init__(
        self, heading: str, shared: Shared, others: Mapping[str, tuple[str, str]] | None = None
    ) -> None:
        super().__init__(heading)
        self._shared, self._trainee = shared, shared.trainee()
        agents = {
            name: blurb
            for name, blurb in BLURBS.items()
            if name != "minimax" or shared.board.solvable
        }
        if self._trainee:
            agents["trainee"] = "the agent in Train, as it is now"
        for saved in list_profiles().profiles:
            if Board.parse(saved.board).k == shared.board.k and saved.name.isprintable():
                agents[saved.name] = (
                    f"{saved.method} on {saved.board}, {strength_in_words(saved.latest)}"
                )
        self._names, self._others = list(agents), list(others or ())
        self._rows = [*agents.items(), *(others or {}).values()]

    def contents(self) -> ComposeResult:
        menu = OptionList(*map(Content, aligned(self._rows, 2)), compact=True)
        current = self._shared.opponent.name
        menu.highlighted = self._names.index(current) if current in self._names else 0
        yield menu

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if (extra := event.option_index - len(self._names)) >= 0:
            self.action_finish(self._others[extra])
            return
        name, board = self._names[event.option_index], self._shared.board
        with self.problems_shown():
            self.action_finish(
                self._trainee.on(board)
                if self._trainee and name == "trainee"
                else load(name, board)
            )


class BoardChooser(Dialog[Board]):
    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]
    AUTO_FOCUS = "Field"

    def __init__(self, current: Board) -> None:
        super().__init__("Board")
        self._current = str(current)

    def contents(self) -> ComposeResult:
        menu = OptionList(*map(Content, aligned(_BOARDS.items(), 2)), compact=True)
        menu.highlighted, menu.can_focus = (
            list(_BOARDS).index(self._current) if self._current in _BOARDS else 0,
            False,
        )
        yield menu
        yield Field(placeholder="or type rows x columns : k, up to 20x20")

    def action_move(self, change: int) -> None:
        menu = self.query_one(OptionList)
        menu.highlighted = ((menu.highlighted or 0) + change) % len(_BOARDS)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_finish(Board.parse(list(_BOARDS)[event.option_index]))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        listed = list(_BOARDS)[self.query_one(OptionList).highlighted or 0]
        with self.problems_shown():
            self.action_finish(Board.parse(event.value.strip() or listed))
