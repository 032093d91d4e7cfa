"""Experiments and custom races, run in other processes."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList

from tttac.analysis.comparison import Comparison
from tttac.api.compare import Race
from tttac.api.experiments import EXPERIMENTS
from tttac.errors import UserError
from tttac.profiles.files import check_writable, write_atomically
from tttac.tables import aligned
from tttac.ui import keys
from tttac.ui.guard import shown_errors
from tttac.ui.keys import key
from tttac.ui.screens.dialogs import Prompt
from tttac.ui.screens.race_form import RaceForm
from tttac.ui.tabs.base import Pane
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.text import MUTED, Label, entitle, line

_MENU = list(EXPERIMENTS.values())
_STYLES = ("$primary", "$secondary", "$success", "$error", "$accent", "$text", MUTED, "$success")


class ComparePane(Pane):
    BINDINGS = [
        key("c", "custom", "Compare", "Race methods or settings of your own choice"),
        key("x", "cancel", "Cancel", "Cancel the race"),
        key("s", "export", "Save CSV", "Export every measurement as CSV"),
        *keys.DIGITS,
    ]
    standings: Comparison | None = None
    state, title = "", ""

    def compose(self) -> ComposeResult:
        with Horizontal():
            titles = [Content(f"{n} {x.title}") for n, x in enumerate(_MENU, 1)]
            yield OptionList(*titles, Content("c Your own comparison…"), classes="panel")
            with Vertical(id="race", classes="panel"):
                yield Chart()
        yield Label(id="explanation")
        yield Label(id="results", classes="panel")

    def enter(self) -> None:
        menu = self.query_one(OptionList)
        menu.highlighted = menu.highlighted or 0
        entitle(menu, "Experiments", "one key runs one")
        self.screen.set_focus(menu)
        self.redraw()

    def on_focus(self) -> None:
        self.enter()

    def on_resize(self) -> None:
        self.redraw()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        lines = ("Any methods and settings, over several seeds, on equal budgets.", "")
        if event.option_index < len(_MENU):
            lines = _MENU[event.option_index].claim, _MENU[event.option_index].finding
        self.query_one("#explanation", Label).show(lines[0], (lines[1], "$accent"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        with shown_errors(self):
            self.action_digit(event.option_index + 1)

    def action_digit(self, digit: int) -> None:
        if digit > len(_MENU):
            self.action_custom()
            return
        self.query_one(OptionList).highlighted, experiment = digit - 1, _MENU[digit - 1]
        self._start(Race.plan(experiment.arms, games=experiment.games), experiment.title)

    def action_custom(self) -> None:
        self.query_one(OptionList).highlighted = len(_MENU)
        self.ask(RaceForm(self.shared.board), lambda race: self._start(race, "Your comparison"))

    def _start(self, race: Race, title: str) -> None:
        def progressed(standings: Comparison, cancelled: Callable[[], bool]) -> None:
            if not cancelled() and standings is not self.standings:
                self.standings = standings
                self.redraw()

        def run(cancelled: Callable[[], bool]) -> str:
            with shown_errors(self), closing(race.run()) as updates:
                for standings in updates:
                    if cancelled():
                        break
                    self.call_later(progressed, standings, cancelled)
                return "done"
            return "failed"

        self.standings, self.title = None, title
        self._set_state("running")
        self.in_background("race", run, self._set_state)

    def _set_state(self, state: str) -> None:
        self.state = state
        self.redraw()

    def action_cancel(self) -> None:
        if self.state == "running":
            self.workers.cancel_group(self, "race")
            self._set_state("cancelled")

    def action_export(self) -> None:
        if not (standings := self.standings) or not standings.trials:
            raise UserError("there are no results to export yet")

        def export(text: str) -> None:
            check_writable(path := Path(text.strip()).expanduser().absolute(), overwrite=False)
            write_atomically(path, standings.to_csv().encode())
            self.tell(f"Wrote {path}")

        self.app.push_screen(Prompt("Export to file", "comparison.csv", export))

    def redraw(self) -> None:
        standings, results, chart = (
            self.standings,
            self.query_one("#results", Label),
            self.query_one(Chart),
        )
        progress = (
            f"{self.state} · {len(standings.trials)}/{standings.planned} runs"
            if standings
            else self.state
        )
        entitle(self.query_one("#race"), self.title or "Race", progress)
        entitle(results, "Medians", "to each goal: seconds, games, seeds that got there")
        if not standings or not standings.trials:
            waiting = (
                "Starting the processes…"
                if self.state == "running"
                else "Press 1–9 to run an experiment."
            )
            chart.show(Plot("", empty=waiting))
            results.show("")
            return
        arms = {arm: standings.arms.index(arm) for arm in standings.begun()}
        series = [
            Series(curve.spent, curve.median, colour=index, spread=curve[2:], tag="ABCDEFGH"[index])
            for arm, index in arms.items()
            for curve in [standings.curve(arm)]
        ]
        table = standings.table(wide=results.size.width >= 110)
        chart.show(
            Plot(
                f"{table[0][1]}, %: median and range of seeds",
                series,
                standings.unit,
                high=100,
                zoom_top=table[0][1] == "optimal",
            )
        )
        heading, *rows = aligned(table)
        keyed = [
            line((f"{'ABCDEFGH'[i]} ", f"bold {_STYLES[i]}"), row)
            for i, row in zip(arms.values(), rows, strict=True)
        ]
        results.styles.height = max(len(rows), 3) + 3
        results.show((f"  {heading}", MUTED), *keyed)
