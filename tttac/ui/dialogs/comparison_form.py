"""Planning a comparison of one's own."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding

from tttac.experiments.arms import split_arms
from tttac.experiments.compare import ComparisonPlan, usual_seconds
from tttac.game.board import Board
from tttac.ui.dialogs.base import Dialog, Field
from tttac.ui.widgets.text import Label


class ComparisonRequest(NamedTuple):
    """The form as it was typed. Planning may run the user's code, so it is not done here."""

    arms: str = "a2c; a2c steps=mc; ppo"
    seeds: str = "5"
    budget: str = ""
    show: str = "strength"

    def plan(self, board: Board) -> ComparisonPlan:
        budget = self.budget.strip().lower()
        games, seconds = (None, budget[:-1]) if budget.endswith("s") else (budget or None, None)
        show = [name for name in self.show.split(",") if name.strip()]
        return ComparisonPlan.plan(
            split_arms(self.arms), board, self.seeds, games=games, seconds=seconds, show=show
        )


_LABELS = ComparisonRequest(
    "Arms, with ; between. Each is a method, settings or code=FILE",
    "Seeds for each arm",
    "Budget for each run: games, or seconds with an s",
    "Chart: strength, gradient variance, critic error, entropy…",
)


class RaceForm(Dialog[ComparisonRequest]):
    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, board: Board, request: ComparisonRequest, problem: str = "") -> None:
        super().__init__(f"Compare on {board}")
        self._request = request._replace(budget=request.budget or f"{usual_seconds(board):g}s")
        self._problem = problem

    def contents(self) -> ComposeResult:
        for label, value in zip(_LABELS, self._request, strict=True):
            yield Label(label, classes="note")
            yield Field(value)

    def on_mount(self) -> None:
        self.query_one("#problem", Label).update(self._problem)

    def on_input_submitted(self) -> None:
        self.action_finish(ComparisonRequest(*(field.value for field in self.query(Field))))
