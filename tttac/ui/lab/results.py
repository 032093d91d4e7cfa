"""One comparison on the screen: its claim, its charts, its table and what it found."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from tttac.experiments.compare import ComparisonPlan
from tttac.experiments.comparison import Comparison
from tttac.experiments.quantities import MOST_SHOWN
from tttac.experiments.standings import standings_table
from tttac.ui.palette import palette_of
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.text import MUTED, Piece, PlainLabel, line, set_border_text

_ARM_LETTERS = "ABCDEFGH"


class ComparisonState(NamedTuple):
    plan: ComparisonPlan
    comparison: Comparison  # the runs that have finished so far
    status: str = "running"  # or "done", "cancelled" or "failed"
    warnings: tuple[str, ...] = ()
    error: str = ""


def _plot(comparison: Comparison, name: str) -> Plot:
    series = []
    for arm in comparison.begun:
        index = comparison.arms.index(arm)
        spent, median, low, high = comparison.curve(arm, name)
        letter = _ARM_LETTERS[index]
        series.append(Series(spent, median, colour=index, spread=(low, high), tag=letter))
    return Plot(
        comparison.quantity(name).axis,
        series,
        comparison.unit,
        low=comparison.floor(name),
        cropped=True,
        empty="not measured",
    )


def _introduction(state: ComparisonState) -> list[Piece]:
    lines: list[Piece] = []
    if state.plan.experiment:
        lines.append((f"Claim: {state.plan.experiment.claim}", "$accent"))
    elif len(state.comparison.arms) > 1:
        lines.append(state.comparison.differences_in_words)
    return [*lines, *((warning, "$warning") for warning in state.warnings)]


def _findings(state: ComparisonState) -> list[Piece]:
    has_results = bool(state.comparison.trials)
    if state.error:
        return [(state.error, "$error")]
    if state.status == "running":
        return [("Training…" if has_results else "Starting the processes…", MUTED)]
    if not has_results:
        return []
    return [(finding, "$accent") for finding in state.comparison.findings]


class Results(Vertical):
    state: ComparisonState | None = None

    def compose(self) -> ComposeResult:
        yield PlainLabel(id="claim")
        yield PlainLabel(id="why")
        with Horizontal(id="result-charts"):
            for _ in range(MOST_SHOWN):
                yield Chart()
        yield PlainLabel(id="standings")
        yield PlainLabel(id="findings")

    def on_resize(self) -> None:
        if self.state:
            self.show(self.state)

    def show(self, state: ComparisonState) -> None:
        self.state = state
        comparison = state.comparison
        experiment = state.plan.experiment
        finished = len(comparison.trials)
        progress = f"{state.status} · {finished}/{comparison.planned} runs"
        if finished:
            progress = f"median (range) of {comparison.extent} · {progress}"
        set_border_text(self, comparison.title or "Your comparison", progress)

        self._set_text("#claim", _introduction(state))
        self._set_text("#why", [experiment.why] if experiment else [])
        for index, chart in enumerate(self.query(Chart)):
            chart.display = index < len(comparison.about)
            has_curves = chart.display and finished
            chart.show(_plot(comparison, comparison.about[index]) if has_curves else None)
        self._set_text("#standings", self._table(comparison) if finished else [])
        self._set_text("#findings", _findings(state))

    def _set_text(self, selector: str, lines: list[Piece]) -> None:
        # PlainLabel.show would keep the label's height, and these grow with their text.
        self.query_one(selector, PlainLabel).update(Content("\n").join(map(line, lines)))

    def _table(self, comparison: Comparison) -> list[Piece]:
        palette = palette_of(self)
        heading, *rows = standings_table(comparison, self.size.width - 2)
        lines: list[Piece] = [(f"  {heading}", MUTED)]
        for arm, row in zip(comparison.begun, rows, strict=True):
            index = comparison.arms.index(arm)
            lines.append(line((f"{_ARM_LETTERS[index]} ", f"bold {palette.series[index]}"), row))
        return lines
