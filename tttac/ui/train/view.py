"""A run's strength, and one pane of detail: its charts, one update, or its mistakes."""

from dataclasses import replace

import numpy as np
from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.reactive import var

from tttac.storage.history import History
from tttac.support.tables import short_count
from tttac.ui.train.inspector import Inspector, Update
from tttac.ui.train.snapshot import Snapshot
from tttac.ui.train.strength import Strength, StrengthLines
from tttac.ui.widgets.chart import Chart, Plot, Series, number
from tttac.ui.widgets.drawing import Drawing
from tttac.ui.widgets.mistakes import Browse, MistakeList
from tttac.ui.widgets.plots import strength_plot
from tttac.ui.widgets.text import entitle, switcher

_CAPTIONS = {  # the longest that fits is shown
    "charts": ("entropy: spread of π · error: from ● to ▲", "entropy: spread of π"),
    "update": ("δ: the critic's surprise · γ: discount", "δ: surprise · γ: discount"),
    "mistakes": ("↑↓ pins one",),
}
DETAILS = tuple(_CAPTIONS)
_CHARTS = {
    "actor_loss": ("actor loss", "−advantage · log π"),
    "critic_loss": ("critic loss", "its sampled miss, squared"),
    "entropy": ("entropy", "how spread out π is"),
    "critic_error": ("critic error", "true mean gap from ● to ▲"),
}
_GREY = 6  # among the palette's series
_ROOM_FOR_MEANINGS = 84  # columns


def _tally(snapshot: Snapshot) -> str:
    counters, staleness = snapshot.counters, snapshot.history.column("staleness")
    if not snapshot.settings.self_play:
        counts = map(short_count, (counters.wins, counters.draws, counters.losses))
        return "training games: won {}, drew {}, lost {}".format(*counts)
    if np.isfinite(staleness).any():
        return f"gradients {np.nanmean(staleness):.1f} updates stale (A2C: 0)"
    return ""


class RunFigures(Vertical):
    snapshot: var[Snapshot | None] = var(None)
    detail = var(DETAILS[0])
    scrubbed: var[int | None] = var(None)
    earlier: var[History | None] = var(None)
    mistake = var(-1)
    numpad = var(False)

    def compose(self) -> ComposeResult:
        yield Strength(classes="panel")
        with Vertical(id="detail", classes="panel"):
            with Grid(id="charts"):
                yield Chart(id="strength")
                yield from (Chart(id=name) for name in _CHARTS)
            yield Inspector(id="update")
            yield MistakeList(id="mistakes")

    def watch_detail(self, detail: str) -> None:
        for name in DETAILS:
            self.query_one(f"#{name}").display = name == detail
        self.set_class(detail == "update", "inspecting")
        self._show_detail()

    def watch_snapshot(self, snapshot: Snapshot | None) -> None:
        if snapshot:
            strength = self.query_one(Strength)
            row, counters, tally = snapshot.history.latest, snapshot.counters, _tally(snapshot)
            strength.set_class(bool(tally), "tallied")
            strength.show(StrengthLines(row, snapshot.critic_losses, tally))
            speed = short_count(counters.games / max(counters.seconds, 1e-9))
            title = "Strength, exact" if "optimal" in row else "Strength"
            entitle(
                strength,
                title,
                f"{speed} games/s " * bool(counters.games) + f"on {snapshot.device}",
            )
        self._show_detail()

    def _show_detail(self) -> None:
        snapshot, detail = self.snapshot, self.detail
        caption = next((x for x in _CAPTIONS[detail] if len(x) + 6 <= self.size.width), "")
        entitle(self.query_one("#detail"), switcher(DETAILS, detail), caption)
        if snapshot is None:
            for drawing in self.query(Drawing):
                drawing.show(None)
        elif detail == "charts":
            for name, plot in self._plots(snapshot).items():
                self.query_one(f"#{name}", Chart).show(plot)
        elif detail == "update":
            self.query_one(Inspector).show(Update(snapshot.settings, snapshot.example, self.numpad))
        else:
            browse = Browse(snapshot.settings.board, snapshot.mistakes, self.mistake, self.numpad)
            self.query_one(MistakeList).show(browse)

    watch_scrubbed = watch_earlier = watch_mistake = watch_numpad = on_resize = _show_detail

    def _plots(self, snapshot: Snapshot) -> dict[str, Plot]:
        history, is_roomy = snapshot.history, self.size.width >= _ROOM_FOR_MEANINGS
        markers = [] if self.scrubbed is None else [(self.scrubbed, "")]
        strength = strength_plot(history, markers)
        if self.earlier:
            earlier = strength_plot(self.earlier)
            behind = earlier.series[0]._replace(label="last run", colour=_GREY, spread=None)
            axis = earlier if earlier.log_x else strength
            series = [behind, *strength.series]
            strength = replace(strength, series=series, log_x=axis.log_x, x_label=axis.x_label)
        plots = {"strength": strength}
        for name, (title, meaning) in _CHARTS.items():
            values, updates = history.column(name), history.column("updates")
            last = "" if np.isnan(values[-1]) else number(values[-1])
            plots[name] = Plot(
                title,
                [Series(updates, values, last, int("critic" in name))],
                meaning if is_roomy else strength.x_label,
                markers,
                low=0,
                log_x=strength.log_x,
                empty="no exact V" if name == "critic_error" else "no data yet",
            )
        return plots
