"""One race on the screen: its claim, its charts, its table and what it found."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from tttac.experiments.catalogue import Experiment
from tttac.experiments.comparison import Comparison
from tttac.experiments.quantities import MOST_SHOWN
from tttac.experiments.standings import standings_table
from tttac.ui.palette import DARK, LIGHT
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.text import MUTED, Label, entitle, line

_TAGS = "ABCDEFGH"


class Outcome(NamedTuple):
    standings: Comparison
    state: str  # running, done, cancelled or failed
    experiment: Experiment | None
    problem: str = ""


def _plot(standings: Comparison, name: str) -> Plot:
    quantity = standings.quantity(name)
    curves = {standings.arms.index(arm): standings.curve(arm, name) for arm in standings.begun}
    series = [
        Series(spent, median, colour=index, spread=(low, high), tag=_TAGS[index])
        for index, (spent, median, low, high) in curves.items()
    ]
    floor = standings.floor(name)
    return Plot(
        quantity.axis,
        series,
        standings.unit,
        low=floor,
        cropped=True,
        empty="not measured",
    )


class Results(Vertical):
    outcome: Outcome | None = None

    def compose(self) -> ComposeResult:
        yield Label(id="claim")
        yield Label(id="why")
        with Horizontal(id="race"):
            yield from (Chart() for _ in range(MOST_SHOWN))
        yield Label(id="standings")
        yield Label(id="findings")

    def on_resize(self) -> None:
        if self.outcome:
            self.show(self.outcome)

    def show(self, outcome: Outcome) -> None:
        self.outcome = standings, state, experiment, problem = outcome
        done = len(standings.trials)
        progress = f"{state} · {done}/{standings.planned} runs"
        extent = f"median (range) of {standings.extent} · " if done else ""
        shared = f"Every arm: {standings.shared}" if standings.shared else ""
        claim = f"Claim: {experiment.claim}" if experiment else shared
        entitle(self, standings.title or "Your comparison", extent + progress)
        self.query_one("#claim", Label).update(claim)
        self.query_one("#why", Label).update(experiment.why if experiment else "")
        for index, chart in enumerate(self.query(Chart)):
            chart.display = index < len(standings.about)
            chart.show(_plot(standings, standings.about[index]) if chart.display and done else None)
        self.query_one("#standings", Label).update(self._table(standings) if done else "")
        if problem:
            findings = [line((problem, "$error"))]
        elif state == "running":
            findings = [line(("Training…" if done else "Starting the processes…", MUTED))]
        else:
            findings = [line((finding, "$accent")) for finding in standings.findings if done]
        self.query_one("#findings", Label).update(Content("\n").join(findings))

    def _table(self, standings: Comparison) -> Content:
        colours = (DARK if self.app.current_theme.dark else LIGHT).series
        heading, *rows = standings_table(standings, self.size.width - 2)
        indexes = [standings.arms.index(arm) for arm in standings.begun]
        keyed = [
            line((f"{_TAGS[index]} ", f"bold {colours[index]}"), row)
            for index, row in zip(indexes, rows, strict=True)
        ]
        return Content("\n").join([line((f"  {heading}", MUTED)), *keyed])
