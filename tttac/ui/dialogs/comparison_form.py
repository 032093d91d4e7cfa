"""The form for a comparison of the user's own."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding

from tttac.experiments.arms import split_arms
from tttac.experiments.compare import ComparisonPlan, usual_seconds
from tttac.game.board import Board
from tttac.ui.dialogs.base import Dialog, Field
from tttac.ui.widgets.text import PlainLabel


class ComparisonRequest(NamedTuple):
    """The form as it was typed."""

    arms: str = "a2c; a2c steps=mc; ppo"
    seeds: str = "5"
    budget: str = ""
    show: str = "strength"

    def plan(self, board: Board) -> ComparisonPlan:
        """This may run a user's code, so the UI thread must not call it."""
        budget = self.budget.strip().lower()
        games = None
        seconds = None
        if budget.endswith("s"):
            seconds = budget.removesuffix("s")
        elif budget:
            games = budget
        show = [name for name in self.show.split(",") if name.strip()]
        return ComparisonPlan.plan(
            split_arms(self.arms), board, self.seeds, games=games, seconds=seconds, show=show
        )


_LABELS = ComparisonRequest(
    arms="What to compare, with ; between: methods, settings, code=FILE",
    seeds="How many seeds to train for each",
    budget="How long to train: a number of games, or seconds, as in 2s",
    show="What to chart: strength, gradient variance, critic error…",
)


class ComparisonForm(Dialog[ComparisonRequest]):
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
            yield PlainLabel(label, classes="note")
            yield Field(value)

    def on_mount(self) -> None:
        self.query_one("#problem", PlainLabel).update(self._problem)

    def on_input_submitted(self) -> None:
        values = [field.value for field in self.query(Field)]
        self.action_finish(ComparisonRequest(*values))
