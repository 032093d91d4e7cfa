"""Exact bias and variance, following three dials."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Vertical

from tttac.analysis.estimators import Estimators
from tttac.api.agents import Agent, load
from tttac.errors import UserError
from tttac.game.notation import switch_view
from tttac.game.record import Record
from tttac.ui import keys
from tttac.ui.keys import extra, key
from tttac.ui.messages import PositionChosen
from tttac.ui.screens.choosers import AgentChooser
from tttac.ui.screens.editor import Editor
from tttac.ui.state import Shared
from tttac.ui.tabs.base import Pane
from tttac.ui.tabs.play_view import short_name
from tttac.ui.widgets.bars import Bar, BarList, Bars
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.marks import policy_marks
from tttac.ui.widgets.text import MUTED, Label, entitle

_DIALS = ("n", "λ", "γ")
_SWEEP = [step / 8 for step in range(9)]


class EstimatorsPane(Pane):
    BINDINGS = [
        key("down", "pick(1)", "Dial", "Choose a dial", display="↑↓"),
        Binding("up", "pick(-1)", show=False),
        key("right", "turn(1)", "Turn", "Turn the dial", display="←→"),
        Binding("left", "turn(-1)", show=False),
        key(
            "y",
            "young_or_trained",
            "Young/trained",
            "Switch between a young critic and a trained one",
        ),
        key("c", "choose_agent", "Agent", "Choose the agent"),
        key("e", "edit", "Position", "Set up the position"),
        extra("backspace", "back", "Take back a move in the position"),
        *keys.DIGITS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.agent = load("easy")
        self.record = Record(self.agent.board)
        self.dial, self.dials = "n", {"n": 3.0, "λ": 0.5, "γ": self.agent.player.gamma}
        self._found: Estimators | UserError | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="subject"):
            yield BoardView(classes="panel")
            yield Bars(id="dials", classes="panel")
            yield Label(id="story")
        with Grid(classes="panel", id="curves"):
            yield from (Chart(id=name) for name in ("by-steps", "by-lambda", "by-gamma"))
            yield Bars(id="gradients")

    def enter(self) -> None:
        super().enter()
        if self.agent.name == "trainee" and (trainee := self.shared.trainee()):
            self._study(trainee)
        elif self._found is None:
            self._recompute()

    def _study(self, agent: Agent) -> None:
        if agent.board != self.agent.board:
            self.record = Record(agent.board)
        self.agent, self.dials["γ"] = agent, agent.player.gamma
        self._recompute()

    def _recompute(self) -> None:
        try:
            found = Estimators(
                self.agent.player, self.record.position, self.agent.training_opponent
            )
            self.dials["n"] = min(self.dials["n"], len(found.cells))
            self._overall = lru_cache(maxsize=None)(
                lambda *dials: found.overall(found.moments(*dials))
            )
            self._found = found
        except UserError as error:
            self._found = error
        self.redraw()

    def _plot(
        self,
        dial: str,
        axis: str,
        points: Sequence[float],
        at: Callable[[float], tuple[float, float]],
    ) -> Plot:
        x, (bias, variance) = np.array(points), np.array([at(point) for point in points]).T
        here = at(self.dials[dial])
        series = [
            Series(x, variance, f"variance {here[1]:.3f}", 0, tag="v"),
            Series(x, bias, f"bias² {here[0]:.3f}", 1, tag="b"),
        ]
        return Plot(f"{dial} = {self.dials[dial]:g}", series, axis, [(self.dials[dial], "")], low=0)

    def redraw(self) -> None:
        found, position, board = self._found, self.record.position, self.query_one(BoardView)
        marks = policy_marks(position, self.agent.player.think(position[:, None]).policy[:, 0])
        board.show(
            Picture(
                self.agent.board,
                switch_view(position),
                marks,
                numpad=self.shared.preferences.numpad,
            )
        )
        age = {"easy": ", a young critic", "hard": ", a trained critic"}.get(self.agent.name, "")
        entitle(board, short_name(self.agent) + age)
        entitle(self.query_one("#dials"), "Dials")
        entitle(self.query_one("#curves"), "Bias and variance of the return, exact")
        story = self.query_one("#story", Label)
        if not isinstance(found, Estimators):
            story.show((f"{found}. Press e to set one up.", "$error"))
            for drawing in (*self.query(Chart), *self.query(Bars)):
                drawing.show(None)
            return
        free, (n, _, gamma), overall = len(found.cells), self.dials.values(), self._overall
        dials = [
            Bar(
                f"{'›' if name == self.dial else ' '} {name}",
                x / (free if name == "n" else 1),
                f"{x:4g}",
                name == self.dial,
            )
            for name, x in self.dials.items()
        ]
        self.query_one("#dials", Bars).show(BarList(dials))
        steps = range(1, free + 1)
        plots = {
            "by-steps": self._plot("n", "n: TD to MC", steps, lambda x: overall(gamma, int(x))),
            "by-lambda": self._plot("λ", "λ", _SWEEP, lambda x: overall(gamma, None, x)),
            "by-gamma": self._plot("γ", f"γ, at n = {n:g}", _SWEEP, lambda x: overall(x, int(n))),
        }
        for name, plot in plots.items():
            self.query_one(f"#{name}", Chart).show(plot)
        noise = found.gradients(gamma)
        top = max(1e-12, *(x.variance for x in noise.values()))
        bars = [Bar(weight, x.variance / top, f"{x.variance:.3f}") for weight, x in noise.items()]
        notes = [f"Only δ is biased: {noise['δ'].bias:.3f}"]
        self.query_one("#gradients", Bars).show(BarList(bars, "Gradient variance", notes))
        best = min(steps, key=lambda x: sum(overall(gamma, x)))
        story.show(
            (f"Error is least at n = {best}.", "bold"),
            ("Few steps trust the critic: bias. Many trust luck: variance.", MUTED),
        )

    def action_pick(self, change: int) -> None:
        self.dial = _DIALS[(_DIALS.index(self.dial) + change) % len(_DIALS)]
        self.redraw()

    def action_turn(self, change: int) -> None:
        step, low, high = (
            (1, 1, (self.record.position == 0).sum()) if self.dial == "n" else (0.05, 0, 1)
        )
        self.dials[self.dial] = round(min(max(self.dials[self.dial] + change * step, low), high), 3)
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        dials = self.query_one("#dials")
        if event.widget is dials and (offset := event.get_content_offset(dials)) is not None:
            self.dial = _DIALS[min(offset.y, len(_DIALS) - 1)]
            self.action_turn(1 if 2 * offset.x > dials.size.width else -1)

    def action_young_or_trained(self) -> None:
        self._study(load("hard" if self.agent.name == "easy" else "easy"))

    def action_choose_agent(self) -> None:
        self.ask(AgentChooser("Whose estimators?", self.shared), self._study)

    def action_edit(self) -> None:
        def chosen(choice: PositionChosen) -> None:
            self.record = Record(self.agent.board, choice.position)
            self._recompute()

        self.ask(
            Editor(self.agent.board, self.record.position, self.shared.preferences.numpad, "study"),
            chosen,
        )

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        if self.record.advance(event.cell):
            self._recompute()

    def action_digit(self, digit: int) -> None:
        cell = keys.cell_of_digit(digit, self.agent.board, self.shared.preferences.numpad)
        if cell is not None and self.record.advance(cell):
            self._recompute()

    def action_back(self) -> None:
        self.record = self.record.backed_up()
        self._recompute()
