"""The page of exact bias and variance, which follow a few dials."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.geometry import clamp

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
from tttac.ui.keys import extra, key
from tttac.ui.messages import PositionChosen
from tttac.ui.pane import Pane
from tttac.ui.panel import sentence
from tttac.ui.state import Shared
from tttac.ui.widgets.bars import Bar, BarList, Bars
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.marks import policy_marks
from tttac.ui.widgets.text import MUTED, Piece, PlainLabel, line, set_border_text, short_name

_SYMBOLS = {"steps": "n", "lambda": "λ", "gamma": "γ"}  # the dials that have a chart
_DIALS = (*_SYMBOLS, "critic")
_EXPLANATIONS = {
    "steps": "The estimate uses n real moves, and then the critic's value.",
    "lambda": "λ mixes every n, from TD at 0 to Monte Carlo at 1.",
    "gamma": "A lower γ reduces variance, but moves away from the real result.",
    "critic": "A trained critic is nearly exact, so it adds little bias.",
}
_YOUNG = "easy"
_TRAINED = "hard"
_AGES = {_YOUNG: "young", _TRAINED: "trained"}
# These are moves on 3×3. In the first position a baseline lowers the young agent's variance, as
# it usually does. In the second, the young critic has the wrong sign, and so it adds variance.
_USUAL_POSITION = (0, 1)
_EXCEPTION = (0, 4)


class Study(NamedTuple):
    """Everything that is drawn for one setting of the dials."""

    policy: NDArray
    report: dict[str, Any]
    at_steps: Overall
    at_lambda: Overall


def _plot(study: Study, dial: str, values: dict[str, float]) -> Plot:
    rows = study.report["overall"][dial]
    at_dial = study.at_lambda if dial == "lambda" else study.at_steps
    curves = {"variance": ("variance", "v"), "bias_squared": ("bias²", "b")}
    x_label = f"{_SYMBOLS[dial]}, from TD to Monte Carlo"
    if dial == "gamma":
        curves["undiscounted_bias_squared"] = ("bias² vs γ=1", "B")
        x_label = f"γ, at n = {values['steps']:g}"
    x = np.array([row[dial] for row in rows])
    series = []
    for colour, (name, (label, tag)) in enumerate(curves.items()):
        y = np.array([row[name] for row in rows])
        series.append(Series(x, y, f"{label} {getattr(at_dial, name):.3f}", colour, tag=tag))
    title = f"{_SYMBOLS[dial]} = {values[dial]:g}"
    return Plot(title, series, x_label, [(values[dial], "")], low=0, high=0.01)


def _least_error(study: Study, dial: str) -> str:
    bias = "undiscounted_bias_squared" if dial == "gamma" else "bias_squared"
    errors = {row[dial]: row[bias] + row["variance"] for row in study.report["overall"][dial]}
    if max(errors.values()) < 0.002:
        return "There is hardly any error here"
    best = min(errors, key=lambda value: round(errors[value], 6))
    return f"bias² + variance is least at {_SYMBOLS[dial]} = {best:g}"


def _does_a_baseline_help(study: Study) -> Piece:
    if reason := why_a_baseline_hurts(study.report):
        return f"Not here. {reason}", "$accent"
    plain, _, with_critic, td_error = study.report["gradients"]
    if plain["variance"] < 0.001:
        return "There is hardly any variance to lower here.", MUTED
    reduction = 1 - with_critic["variance"] / plain["variance"]
    if reduction < 0.02:
        answer = "V(s) hardly changes it here."
    else:
        answer = f"Yes: V(s) lowers it by {reduction:.0%}, and adds no bias."
    return f"{answer} The TD error δ has a bias of {td_error['bias']:.3f}."


class EstimatorsPane(Pane):
    BINDINGS = [
        key("down", "choose_dial(1)", "Dial", "Choose a dial", display="↑↓"),
        Binding("up", "choose_dial(-1)", show=False),
        key("right", "turn_dial(1)", "Turn", "Turn the dial", display="←→"),
        Binding("left", "turn_dial(-1)", show=False),
        key("exclamation_mark", "exception", "Exception", "Show where a baseline adds variance"),
        key("exclamation_mark", "usual_case", "Usual case", "Show where a baseline helps"),
        key("v", "choose_agent", "Agent", "Choose the agent"),
        key("e", "edit", "Edit", "Edit the position"),
        extra("f", "figure", "Save the charts as PNG, SVG or PDF"),
        extra("u,backspace", "take_back", "Undo a move in the position"),
        *keys.DIGITS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.agent = load_stored(_YOUNG)
        self.record = Record.of(self.agent.board, _USUAL_POSITION)
        self.dial = "steps"
        self.values = {"steps": 3.0, "lambda": 0.5, "gamma": self.agent.player.gamma}
        self.study: Study | UserError | None = None  # None while it is being computed
        self._estimators: Callable[[], Estimators] | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="subject"):
            yield BoardView(classes="panel")
            yield Bars(id="dials", classes="panel")
            yield PlainLabel(id="about-dial")
        with Vertical(id="figures"):
            yield Chart(id="curves", classes="panel")
            with Vertical(id="baseline", classes="panel") as panel:
                set_border_text(panel, "Does a baseline lower the gradient's variance?")
                yield Bars(id="gradients")
                yield PlainLabel(id="answer")
        yield PlainLabel(id="no-study", classes="panel")

    def enter(self) -> None:
        super().enter()
        if self.agent.name == "trainee" and (trainee := self.shared.trainee()):
            self._use_agent(trainee)
        elif self._estimators is None:
            self._use_position(self.record)

    def _use_agent(self, agent: Agent) -> None:
        record = self.record if agent.board == self.agent.board else Record(agent.board)
        self.agent = agent
        self.values["gamma"] = agent.player.gamma
        self._use_position(record)

    @property
    def _free_cells(self) -> int:
        return int(np.count_nonzero(self.record.position == 0))

    def _use_position(self, record: Record) -> None:
        self.record = record
        agent = self.agent
        position = record.position

        @cache  # The first job builds them, and turning a dial uses them again.
        def estimators() -> Estimators:
            return Estimators(agent.player, position, agent.training_opponent)

        self._estimators = estimators
        self.values["steps"] = min(self.values["steps"], self._free_cells)
        self.study = None
        self.refresh_bindings()
        self._compute()

    def _compute(self) -> None:
        make_estimators = self._estimators
        assert make_estimators is not None
        steps = int(self.values["steps"])
        lam = self.values["lambda"]
        gamma = self.values["gamma"]

        def work(_job: object) -> Study:
            estimators = make_estimators()
            return Study(
                estimators.policy,
                estimators.report(gamma, steps),
                at_steps=estimators.overall(gamma, steps),
                at_lambda=estimators.overall(gamma, lam=lam),
            )

        def show(study: Study | UserError) -> None:
            self.study = study
            self.redraw()

        self.in_background("estimators", work, show, failed=show, patience=0.025)
        self.redraw()

    def redraw(self) -> None:
        study = self.study
        self._draw_board()
        self._draw_dials()
        notice = self.query_one("#no-study", PlainLabel)
        notice.display = not isinstance(study, Study)
        self.query_one("#figures").display = isinstance(study, Study)
        if study is None:
            notice.show(("Summing over every game…", MUTED))
        elif isinstance(study, UserError):
            advice = "Press e to edit the position, or v to choose another agent."
            notice.show((sentence(study), "$error"), "", (advice, MUTED))
        else:
            self._draw_chart(study)
            self._draw_gradients(study)

    def _draw_board(self) -> None:
        position = self.record.position
        marks = policy_marks(position, self.study.policy) if isinstance(self.study, Study) else {}
        numpad = self.shared.preferences.numpad
        view = self.query_one(BoardView)
        view.show(Picture(self.agent.board, switch_view(position), marks, numpad=numpad))
        set_border_text(view, f"{short_name(self.agent.name, 12)}: {self.record.mover} to move")

    def _draw_dials(self) -> None:
        bars = []
        for dial in _DIALS:
            if dial == "critic":
                share = 0.25 if self.agent.name == _YOUNG else 1
                figure = _AGES.get(self.agent.name, short_name(self.agent.name, 7))
            else:
                share = self.values[dial] / (self._free_cells if dial == "steps" else 1)
                figure = f"{self.values[dial]:g}"
            cursor = "›" if dial == self.dial else " "
            label = f"{cursor} {_SYMBOLS.get(dial, dial)}"
            bars.append(Bar(label, share, figure.rjust(7), dial == self.dial))
        dials = self.query_one("#dials", Bars)
        set_border_text(dials, "Dials")
        dials.show(BarList(bars))
        self.query_one("#about-dial", PlainLabel).show((_EXPLANATIONS[self.dial], MUTED))

    def _draw_chart(self, study: Study) -> None:
        dial = "steps" if self.dial == "critic" else self.dial
        chart = self.query_one(Chart)
        chart.show(_plot(study, dial, self.values))
        set_border_text(chart, "How wrong is an estimate of the return?", _least_error(study, dial))

    def _draw_gradients(self, study: Study) -> None:
        gradients = study.report["gradients"]
        largest = max(0.001, *(gradient["variance"] for gradient in gradients))
        bars = []
        for gradient in gradients:
            variance = gradient["variance"]
            bars.append(Bar(gradient["weight"], variance / largest, f"{variance:.3f}"))
        self.query_one("#gradients", Bars).show(BarList(bars))
        # PlainLabel.show would keep the label's height, and this one grows with its text.
        self.query_one("#answer", PlainLabel).update(line(_does_a_baseline_help(study)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        moves = tuple(self.record.moves[: self.record.ply])
        shows_exception = self.agent.name == _YOUNG and moves == _EXCEPTION
        offered = {"exception": not shows_exception, "usual_case": shows_exception}
        return offered.get(action, True)

    def action_exception(self) -> None:
        self._show_example(_EXCEPTION)

    def action_usual_case(self) -> None:
        self._show_example(_USUAL_POSITION)

    def _show_example(self, moves: tuple[int, ...]) -> None:
        self.agent = load_stored(_YOUNG)
        self.values["gamma"] = self.agent.player.gamma
        self._use_position(Record.of(self.agent.board, moves))

    def action_choose_dial(self, change: int) -> None:
        self.dial = _DIALS[(_DIALS.index(self.dial) + change) % len(_DIALS)]
        self.redraw()

    def action_turn_dial(self, change: int) -> None:
        if self.dial == "critic":
            self._use_agent(load_stored(_TRAINED if change > 0 else _YOUNG))
            return
        value = self.values[self.dial]
        if self.dial == "steps":
            self.values["steps"] = clamp(value + change, 1, self._free_cells)
        else:
            self.values[self.dial] = round(clamp(value + 0.05 * change, 0, 1), 3)
        self._compute()

    def on_click(self, event: events.Click) -> None:
        dials = self.query_one("#dials")
        offset = event.get_content_offset(dials)
        if event.widget is dials and offset is not None:
            self.dial = _DIALS[min(offset.y, len(_DIALS) - 1)]
            self.action_turn_dial(1 if offset.x > dials.size.width / 2 else -1)

    def action_choose_agent(self) -> None:
        self.ask(AgentChooser("Whose estimators?", self.shared), self._use_agent)

    def action_figure(self) -> None:
        if not isinstance(self.study, Study):
            raise UserError("there are no charts to save yet")
        title = f"Bias and variance: {short_name(self.agent.name)}"
        export_figure(self, self.study.report, "estimators", title)

    def action_edit(self) -> None:
        def use(chosen: PositionChosen) -> None:
            self._use_position(Record(self.agent.board, chosen.position))

        numpad = self.shared.preferences.numpad
        self.ask(Editor(self.agent.board, self.record.position, numpad, "study"), use)

    def _play(self, cell: int | None) -> None:
        if cell is not None and self.record.advance(cell):
            self._use_position(self.record)

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self._play(event.cell)

    def action_digit(self, digit: int) -> None:
        self._play(keys.cell_of_digit(digit, self.agent.board, self.shared.preferences.numpad))

    def action_take_back(self) -> None:
        self._use_position(self.record.undone())
