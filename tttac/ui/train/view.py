"""The right side of the Train tab: the agent's strength, and one page about its run."""

from dataclasses import replace

import numpy as np
from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.reactive import var

from tttac.evaluation.strength_summary import strength_percent
from tttac.storage.history import History
from tttac.ui.messages import ComparedRun
from tttac.ui.train.controller import ReferenceCurve
from tttac.ui.train.inspector import Inspector, InspectorModel
from tttac.ui.train.sample_games import SampleGames, games_title
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.train.strength import StrengthPanel
from tttac.ui.train.summary import summary_lines
from tttac.ui.widgets.chart import GREEN, GREY, Chart, Plot, Series, number
from tttac.ui.widgets.drawing import Drawing
from tttac.ui.widgets.mistakes import Browse, MistakeList
from tttac.ui.widgets.plots import strength_plot
from tttac.ui.widgets.text import KEY, PlainLabel, line, set_border_text

PAGES = ("games", "charts", "update", "mistakes", "summary")
_TITLES = {
    "comparison": "Your answer, with no aids",
    "charts": "How it has learned",
    "update": "One update, step by step",
    "mistakes": "What it still gets wrong",
    "summary": "About this run",
}
_CHARTS = {  # the column of the history: its title, and what it means
    "loss": ("loss", "what your loop yields"),
    "actor_loss": ("actor loss", "−advantage · log π"),
    "critic_loss": ("critic loss", "squared error of V"),
    "entropy": ("entropy", "how random π is"),
    "critic_error": ("critic error", "distance from the exact V"),
}
_WIDTH_FOR_MEANINGS = 84


def page_after(page: str, compared: ComparedRun | None) -> str:
    """A run of the course has one more page."""
    if page in PAGES[:-1]:
        return PAGES[PAGES.index(page) + 1]
    if page == PAGES[-1] and compared:
        return "comparison"
    return PAGES[0]


class RunView(Vertical):
    snapshot: var[RunSnapshot | None] = var(None)
    page = var(PAGES[0])
    is_training = var(False)
    shown_update: var[int | None] = var(None)
    reference: var[ReferenceCurve | None] = var(None)
    compared: var[ComparedRun | None] = var(None)
    mistake = var(-1)
    numpad = var(False)

    def compose(self) -> ComposeResult:
        yield StrengthPanel(classes="panel")
        with Vertical(id="run-page", classes="panel"):
            yield Chart(id="comparison")
            yield SampleGames(id="games")
            yield Chart(id="strength")
            with Grid(id="charts"):
                for name in _CHARTS:
                    yield Chart(id=name)
            yield Inspector(id="update")
            yield MistakeList(id="mistakes")
            yield PlainLabel(id="summary")

    def watch_page(self, page: str) -> None:
        for name in (*PAGES, "comparison"):
            self.query_one(f"#{name}").display = name == page
            self.set_class(name == page, f"showing-{name}")
        self.watch_is_training()
        self._show_page()

    def watch_is_training(self) -> None:
        self.query_one(SampleGames).set_playing(self.is_training and self.page == "games")

    def watch_snapshot(self, snapshot: RunSnapshot | None) -> None:
        panel = self.query_one(StrengthPanel)
        panel.show(snapshot)
        is_exact = snapshot is not None and "optimal" in snapshot.history.latest
        set_border_text(panel, "Strength, exact" if is_exact else "Strength")
        self.query_one(SampleGames).snapshot = snapshot
        self._show_page()

    def _show_page(self) -> None:
        snapshot = self.snapshot
        title = games_title(snapshot) if self.page == "games" else _TITLES[self.page]
        next_page = line(("i", KEY), f" {page_after(self.page, self.compared)}")
        set_border_text(self.query_one("#run-page"), title, next_page)
        if snapshot is None:
            for drawing in self.query(Drawing):
                drawing.show(None)
            self.query_one("#summary", PlainLabel).show()
        elif self.page == "comparison":
            self.query_one("#comparison", Chart).show(self._comparison_plot(snapshot))
        elif self.page == "games":  # A tall terminal has room for the curve below the game.
            self.query_one("#strength", Chart).show(self._strength_plot(snapshot))
        elif self.page == "charts":
            self._show_charts(snapshot)
        elif self.page == "update":
            self.query_one(Inspector).show(InspectorModel(snapshot, self.numpad))
        elif self.page == "mistakes":
            browse = Browse(snapshot.settings.board, snapshot.mistakes, self.mistake, self.numpad)
            self.query_one(MistakeList).show(browse)
        else:
            self.query_one("#summary", PlainLabel).show(*summary_lines(snapshot))

    watch_shown_update = watch_reference = watch_mistake = watch_numpad = on_resize = _show_page

    @property
    def _markers(self) -> list[tuple[float, str]]:
        return [] if self.shown_update is None else [(self.shown_update, "")]

    def _strength_plot(self, snapshot: RunSnapshot) -> Plot:
        plot = strength_plot(snapshot.history, self._markers)
        if self.reference is None or self.reference.history is None:
            return plot
        if self.compared and snapshot.has_own_loop:  # Its updates are single moves.
            return plot
        reference = strength_plot(self.reference.history)
        grey = reference.series[0]._replace(label=self.reference.label, colour=GREY, spread=None)
        if reference.log_x:
            plot = replace(plot, log_x=True, x_label=reference.x_label)
        return replace(plot, series=[grey, *plot.series])

    def _comparison_plot(self, snapshot: RunSnapshot) -> Plot | None:
        """The axis counts games, because an update may hold one move or hundreds of games."""
        if self.compared is None:
            return None
        games = max(self.compared.games, snapshot.counters.games)
        series = []
        if self.reference:
            series.append(_curve(self.reference.history, games, self.reference.label, GREY))
        series.append(_curve(snapshot.history, games, self.compared.label, GREEN))
        return Plot("optimal positions, %", series, "games", low=50, high=100)

    def _show_charts(self, snapshot: RunSnapshot) -> None:
        strength = self._strength_plot(snapshot)
        self.query_one("#strength", Chart).show(strength)
        shown = _charted_columns(snapshot)
        updates = snapshot.history.column("updates")
        for name, (title, meaning) in _CHARTS.items():
            chart = self.query_one(f"#{name}", Chart)
            chart.display = name in shown
            if name not in shown:
                continue
            values = snapshot.history.column(name)
            latest = "" if np.isnan(values[-1]) else number(values[-1])
            series = Series(updates, values, latest, colour=int("critic" in name))
            x_label = meaning if self.size.width >= _WIDTH_FOR_MEANINGS else strength.x_label
            chart.show(Plot(title, [series], x_label, self._markers, low=0, log_x=strength.log_x))


def _curve(history: History | None, games: int, label: str, colour: int) -> Series:
    """A run's strength, up to its first measurement after this many games."""
    if history is None:
        return Series(np.array([]), np.array([]), f"{label} is training…", colour)
    played = history.column("games")
    count = int(np.searchsorted(played, games)) + 1
    percent = np.array([strength_percent(row) for row in history.rows[:count]])
    return Series(played[:count], percent, f"{label} {percent[-1]:.1f}", colour)


def _charted_columns(snapshot: RunSnapshot) -> list[str]:
    if snapshot.has_own_loop:
        columns = ["loss"]
    elif snapshot.settings.heads.actor:
        columns = ["actor_loss", "critic_loss", "entropy"]
    else:
        columns = ["critic_loss", "entropy"]
    if "critic_error" in snapshot.history.latest:
        columns.append("critic_error")
    return columns
