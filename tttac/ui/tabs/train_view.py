"""How a run looks: the pinned position, its strength, and one pane of detail."""

import math
from dataclasses import dataclass

import numpy as np
from textual.app import ComposeResult
from textual.containers import Grid, Horizontal, Vertical

from tttac.analysis.truth import own_policy_value
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.notation import mover, switch_view
from tttac.game.proof import Solution
from tttac.tables import short_count
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.chart import Chart, Plot, Series, number
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.inspector import Inspector, Update
from tttac.ui.widgets.marks import policy_marks
from tttac.ui.widgets.mistakes import Browse, MistakeList
from tttac.ui.widgets.plots import strength_plot
from tttac.ui.widgets.strength import Standing, Strength
from tttac.ui.widgets.text import MUTED, Label, entitle, line, side_style, switcher
from tttac.ui.worker import Snapshot

DETAILS = ("charts", "update", "mistakes")
_CHARTS = {
    "actor_loss": "actor loss",
    "critic_loss": "critic loss",
    "entropy": "entropy",
    "critic_error": "critic error",
}


@dataclass(frozen=True)
class Lesson:
    snapshot: Snapshot
    state: str
    pace: float
    detail: str
    position: Host
    solution: Solution | None
    frame: int
    mistake: int
    numpad: bool


class TrainView(Vertical):
    def compose(self) -> ComposeResult:
        yield Label(id="status")
        with Horizontal():
            with Vertical(id="pinned"):
                yield BoardView(classes="panel")
                yield Gauge(classes="panel")
            with Vertical():
                yield Strength(classes="panel")
                with Vertical(id="detail", classes="panel"):
                    with Grid(id="charts"):
                        yield Chart(id="strength")
                        yield from (Chart(id=name) for name in _CHARTS)
                    yield Inspector(id="update")
                    yield MistakeList(id="mistakes")

    def _arrange(self, board: Board, detail: str) -> None:
        self.set_class(board.columns > 5, "broad")
        self.set_class(board.rows > 11, "tall")
        for name in DETAILS:
            self.query_one(f"#{name}").display = name == detail
        entitle(self.query_one("#detail"), switcher(DETAILS, detail), "v switches")

    def show_waiting(self, board: Board, failed: bool) -> None:
        self._arrange(board, DETAILS[0])
        words = "Could not start: press n for a new run" if failed else "Loading torch…"
        self.query_one("#status", Label).show((words, "$accent"))
        self.query_one(BoardView).show(Picture(board, np.zeros(board.cells, np.int8)))
        self.query_one(Gauge).show(None)
        self.query_one(Strength).show(None)
        for chart in self.query(Chart):
            chart.show(None)

    def show(self, lesson: Lesson) -> None:
        snapshot = lesson.snapshot
        settings, counters, board = snapshot.settings, snapshot.counters, snapshot.settings.board
        self._arrange(board, lesson.detail)
        self._show_status(lesson)
        self._show_pin(lesson)
        tally = ""
        if not settings.self_play:
            counts = map(short_count, (counters.wins, counters.draws, counters.losses))
            tally = "training games: won {}, drew {}, lost {}".format(*counts)
        elif settings.method == "a3c" and (stale := snapshot.history.column("staleness")[1:]).size:
            tally = f"gradients {np.nanmean(stale):.1f} updates stale (A2C: 0)"
        strength = self.query_one(Strength)
        strength.set_class(bool(tally), "tallied")
        strength.show(Standing(snapshot.history.latest, snapshot.losses, tally))
        speed = f"{short_count(snapshot.games_per_second)} games/s on {snapshot.device}"
        entitle(strength, "Strength, exact" if board.listable else "Strength", speed)
        if lesson.detail == "charts":
            self._show_charts(lesson)
        elif lesson.detail == "update":
            move, player = snapshot.transition, snapshot.frames[-1].player
            after = player.think(move.position[:, None]) if move else None
            self.query_one(Inspector).show(Update(settings, move, after, lesson.numpad))
        elif snapshot.mistakes is not None:
            self.query_one(MistakeList).show(
                Browse(board, snapshot.mistakes, lesson.mistake, lesson.numpad)
            )

    def _show_status(self, lesson: Lesson) -> None:
        settings, counters = lesson.snapshot.settings, lesson.snapshot.counters
        pace = "flat out" if math.isinf(lesson.pace) else f"{lesson.pace:g}/s"
        style = {"running": "$success", "paused": "$accent"}.get(lesson.state, "$error")
        self.query_one("#status", Label).show(
            line(
                (f"{'▶' if lesson.state == 'running' else '■'} {lesson.state} ", f"bold {style}"),
                (f"pace {pace} · ", MUTED),
                (settings.method, "bold"),
                f" seed {settings.seed}",
                (" · ", MUTED),
                f"update {counters.updates:,}",
                (" · ", MUTED),
                f"{short_count(counters.games)} games",
            )
        )

    def _show_pin(self, lesson: Lesson) -> None:
        snapshot, position = lesson.snapshot, lesson.position
        updates, player = snapshot.frames[lesson.frame]
        policy, value = player.think(position[:, None])
        board, gauge, side = self.query_one(BoardView), self.query_one(Gauge), mover(position)
        marks = policy_marks(position, policy[:, 0])
        board.show(Picture(player.board, switch_view(position), marks, numpad=lesson.numpad))
        live = lesson.frame == len(snapshot.frames) - 1
        title = "Policy now, in %" if live else line((f"At update {updates:,}", "bold $accent"))
        entitle(board, title, "e pin · ←→ scrub")
        own = own_policy_value(player, position, snapshot.opponent)
        best = lesson.solution.best if lesson.solution else None
        gauge.show(Reading(float(value[0]), own, best, player.gamma))
        entitle(gauge, line("Value for ", (side, side_style(side)), ", to move"))

    def _show_charts(self, lesson: Lesson) -> None:
        history, frames = lesson.snapshot.history, lesson.snapshot.frames
        scrubbed = [(frames[lesson.frame].updates, "")] if lesson.frame < len(frames) - 1 else []
        strength = strength_plot(history, scrubbed)
        self.query_one("#strength", Chart).show(strength)
        for name, title in _CHARTS.items():
            values = history.column(name)
            last = "" if np.isnan(values[-1]) else number(values[-1])
            series = [Series(history.column("updates"), values, last, int("critic" in name))]
            empty = "no exact V" if name == "critic_error" else "no data yet"
            plot = Plot(
                title, series, strength.x_label, scrubbed, log_x=strength.log_x, empty=empty
            )
            self.query_one(f"#{name}", Chart).show(plot)
