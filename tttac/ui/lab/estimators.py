"""Exact bias and variance, following three dials."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Vertical

from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.estimators import Estimators, Overall, why_a_baseline_hurts
from tttac.game.arrays import NDArray
from tttac.game.formats.notation import switch_view
from tttac.game.record import Record
from tttac.support.errors import UserError
from tttac.ui import keys
from tttac.ui.dialogs.choosers import AgentChooser
from tttac.ui.dialogs.editor import Editor
from tttac.ui.dialogs.export import export_figure
from tttac.ui.guard import sentence
from tttac.ui.keys import extra, key
from tttac.ui.messages import PositionChosen
from tttac.ui.pane import Pane
from tttac.ui.state import Shared
from tttac.ui.widgets.bars import Bar, BarList, Bars
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.marks import policy_marks
from tttac.ui.widgets.text import MUTED, Label, entitle, short_name

_DIALS = {"steps": "n", "lambda": "λ", "gamma": "γ"}
_MEANINGS = {
    "steps": "n real moves, then the critic's guess. Few trust the critic: bias. Many trust luck.",
    "lambda": "λ blends every n at once, from TD at 0 to Monte Carlo at 1.",
    "gamma": "γ shrinks far rewards and their noise, but strays from the real result.",
}
_AGES = {"easy": ": young critic", "hard": ": trained critic"}


class Study(NamedTuple):
    """All that is drawn, for one setting of the dials."""

    policy: NDArray
    report: dict[str, Any]
    at_steps: Overall
    at_lambda: Overall


def _plot(study: Study, dial: str, dials: dict[str, float]) -> Plot:
    rows = study.report["overall"][dial]
    at_dial = (study.at_lambda if dial == "lambda" else study.at_steps)._asdict()
    lines = {"variance": ("variance", "v"), "bias_squared": ("bias²", "b")}
    if dial == "gamma":
        lines["undiscounted_bias_squared"] = ("bias² vs γ=1", "B")
    x, series = np.array([row[dial] for row in rows]), []
    for colour, (name, (label, tag)) in enumerate(lines.items()):
        y = np.array([row[name] for row in rows])
        series.append(Series(x, y, f"{label} {at_dial[name]:.3f}", colour, tag=tag))
    axis = f"γ, at n = {dials['steps']:g}" if dial == "gamma" else f"{_DIALS[dial]}: TD to MC"
    title = f"{_DIALS[dial]} = {dials[dial]:g}"
    return Plot(title, series, axis, [(dials[dial], "")], low=0, high=0.01)


class EstimatorsPane(Pane):
    BINDINGS = [
        key("down", "pick(1)", "Dial", "Choose a dial", display="↑↓"),
        Binding("up", "pick(-1)", show=False),
        key("right", "turn(1)", "Turn", "Turn the dial", display="←→"),
        Binding("left", "turn(-1)", show=False),
        key("y", "young_or_trained", "Age", "Switch between a young critic and a trained one"),
        key("c", "choose_agent", "Agent", "Choose the agent"),
        key("e", "edit", "Position", "Set up the position"),
        key("f", "figure", "Figure", "Save the charts as PNG, SVG or PDF"),
        extra("backspace", "back", "Take back a move in the position"),
        *keys.DIGITS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.agent = load_stored("easy")
        self.record = Record(self.agent.board)
        for cell in (0, 4):  # a corner and the centre: near enough the end for the critic to matter
            self.record.advance(cell)
        self.dial = "steps"
        self.dials = {"steps": 3.0, "lambda": 0.5, "gamma": self.agent.player.gamma}
        self.study: Study | UserError | None = None  # None until this position's is ready
        self._estimators: Callable[[], Estimators] | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="subject"):
            yield BoardView(classes="panel")
            yield Bars(id="dials", classes="panel")
            yield Label(id="story")
        with Grid(classes="panel", id="curves"):
            yield from (Chart(id=f"by-{dial}") for dial in _DIALS)
            with Vertical():
                yield Bars(id="gradients")
                yield Label(id="baseline")
            yield Label(id="no-study")

    def enter(self) -> None:
        super().enter()
        if self.agent.name == "trainee" and (trainee := self.shared.trainee()):
            self._use(trainee)
        elif not self._estimators:
            self._change_subject()

    def _use(self, agent: Agent) -> None:
        if agent.board != self.agent.board:
            self.record = Record(agent.board)
        self.agent, self.dials["gamma"] = agent, agent.player.gamma
        self._change_subject()

    @property
    def _free_cells(self) -> int:
        return int(np.count_nonzero(self.record.position == 0))

    def _change_subject(self) -> None:
        agent, position = self.agent, self.record.position
        self._estimators = cache(
            lambda: Estimators(agent.player, position, agent.training_opponent)
        )
        self.dials["steps"], self.study = min(self.dials["steps"], self._free_cells), None
        self._recompute()

    def _recompute(self) -> None:
        estimators, (steps, lam, gamma) = self._estimators, self.dials.values()
        assert estimators

        def work(_: object) -> Study:
            found = estimators()
            at_dials = found.overall(gamma, int(steps)), found.overall(gamma, lam=lam)
            return Study(found.policy, found.report(gamma, int(steps)), *at_dials)

        def ready(study: Study | UserError) -> None:
            self.study = study
            self.redraw()

        self.in_background("estimators", work, ready, failed=ready, patience=0.025)
        self.redraw()

    def redraw(self) -> None:
        study, position, board = self.study, self.record.position, self.query_one(BoardView)
        marks = policy_marks(position, study.policy) if isinstance(study, Study) else {}
        numpad = self.shared.preferences.numpad
        board.show(Picture(self.agent.board, switch_view(position), marks, numpad=numpad))
        entitle(board, short_name(self.agent.name) + _AGES.get(self.agent.name, ""))
        entitle(self.query_one("#curves"), "Bias and variance of the return, exact")
        self._draw_dials()
        story, baseline = self.query_one("#story", Label), self.query_one("#baseline", Label)
        self.query_one("#curves").set_class(not isinstance(study, Study), "empty")
        if not isinstance(study, Study):
            story.show(("e sets up a position, and c chooses an agent." if study else "", MUTED))
            notice = (sentence(study), "$error") if study else ("Summing over every game…", MUTED)
            self.query_one("#no-study", Label).show(notice)
            return
        for dial in _DIALS:
            self.query_one(f"#by-{dial}", Chart).show(_plot(study, dial, self.dials))
        noises = study.report["gradients"]
        top = max(0.001, *(x["variance"] for x in noises))
        bars = [Bar(x["weight"], x["variance"] / top, f"{x['variance']:.3f}") for x in noises]
        self.query_one("#gradients", Bars).show(BarList(bars, "Gradient variance"))
        usual = f"G is the return, and δ the TD error. Only δ is biased: {noises[-1]['bias']:.3f}."
        hurts = why_a_baseline_hurts(study.report)
        baseline.show((hurts, "$accent") if hurts else (usual, MUTED))
        story.show((self._least_error(study), "bold"), (_MEANINGS[self.dial], MUTED))

    def _least_error(self, study: Study) -> str:
        bias = "undiscounted_bias_squared" if self.dial == "gamma" else "bias_squared"
        rows = study.report["overall"][self.dial]
        errors = {row[self.dial]: row[bias] + row["variance"] for row in rows}
        if max(errors.values()) < 0.002:
            return "Hardly any error here"
        best = min(errors, key=lambda value: round(errors[value], 6))
        return f"Least error: {_DIALS[self.dial]} = {best:g}"

    def _draw_dials(self) -> None:
        bars = [
            Bar(
                f"{'›' if dial == self.dial else ' '} {_DIALS[dial]}",
                value / (self._free_cells if dial == "steps" else 1),
                f"{value:4g}",
                dial == self.dial,
            )
            for dial, value in self.dials.items()
        ]
        dials = self.query_one("#dials", Bars)
        entitle(dials, "Dials")
        dials.show(BarList(bars))

    def action_pick(self, change: int) -> None:
        names = list(_DIALS)
        self.dial = names[(names.index(self.dial) + change) % len(names)]
        self.redraw()

    def action_turn(self, change: int) -> None:
        step, low, high = (1, 1, self._free_cells) if self.dial == "steps" else (0.05, 0, 1)
        self.dials[self.dial] = round(min(max(self.dials[self.dial] + change * step, low), high), 3)
        self._recompute()

    def on_click(self, event: events.Click) -> None:
        dials = self.query_one("#dials")
        if event.widget is dials and (offset := event.get_content_offset(dials)) is not None:
            self.dial = list(_DIALS)[min(offset.y, len(_DIALS) - 1)]
            self.action_turn(1 if 2 * offset.x > dials.size.width else -1)

    def action_young_or_trained(self) -> None:
        self._use(load_stored("hard" if self.agent.name == "easy" else "easy"))

    def action_choose_agent(self) -> None:
        self.ask(AgentChooser("Whose estimators?", self.shared), self._use)

    def action_figure(self) -> None:
        if not isinstance(self.study, Study):
            raise UserError("there are no charts to save yet")
        title = f"Bias and variance: {short_name(self.agent.name)}"
        export_figure(self, self.study.report, "estimators", title)

    def action_edit(self) -> None:
        def chosen(choice: PositionChosen) -> None:
            self.record = Record(self.agent.board, choice.position)
            self._change_subject()

        numpad = self.shared.preferences.numpad
        self.ask(Editor(self.agent.board, self.record.position, numpad, "study"), chosen)

    def _play(self, cell: int | None) -> None:
        if cell is not None and self.record.advance(cell):
            self._change_subject()

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self._play(event.cell)

    def action_digit(self, digit: int) -> None:
        self._play(keys.cell_of_digit(digit, self.agent.board, self.shared.preferences.numpad))

    def action_back(self) -> None:
        self.record = self.record.undone()
        self._change_subject()
