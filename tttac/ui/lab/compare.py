"""Experiments and custom races, run in other processes."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList

from tttac.experiments.catalogue import EXPERIMENTS, Experiment
from tttac.experiments.compare import ComparisonPlan
from tttac.experiments.comparison import Comparison
from tttac.experiments.findings import short_labels
from tttac.learning.settings import SPECS, Spec, flag
from tttac.support.errors import UserError
from tttac.ui import keys
from tttac.ui.dialogs.comparison_form import ComparisonRequest, RaceForm
from tttac.ui.dialogs.export import export_csv, export_figure
from tttac.ui.guard import sentence, shown_errors
from tttac.ui.jobs import Job
from tttac.ui.keys import key
from tttac.ui.lab.results import Outcome, Results
from tttac.ui.pane import Pane
from tttac.ui.state import Shared
from tttac.ui.widgets.text import MUTED, Label, Piece, entitle, line

_OWN = "comparison"
_MENU = [*EXPERIMENTS, _OWN]


def _settings_in(arms: Iterable[str]) -> dict[str, Spec]:
    named = [word.partition("=")[0] for arm in arms for word in arm.split() if "=" in word]
    specs = {flag(name): spec for name, spec in SPECS.items()}
    return {name: specs[name] for name in named if name in specs}


def _description(experiment: Experiment) -> list[Piece]:
    labels, shared = short_labels(experiment.arms)
    budget = f"{experiment.games:,} games, {experiment.seeds} seeds"
    return [
        (experiment.claim, "bold"),
        "",
        *(f"  {label}" for label in labels.values()),
        "",
        experiment.why,
        "",
        (f"Every arm: {shared}; {budget}", MUTED),
    ]


class ComparePane(Pane):
    BINDINGS = [
        key("escape", "list", "List", "Back to the list of experiments; a race goes on"),
        key("c", "custom", "Compare", "ComparisonPlan methods or settings of your own choice"),
        key("x", "cancel", "Cancel", "Cancel the race; its finished runs stay"),
        key("f", "figure", "Figure", "Save the charts as PNG, SVG or PDF"),
        key("s", "export", "CSV", "Save every measurement as CSV"),
        key("r", "again", "Again", "Run it again, with new seeds"),
        *keys.DIGITS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.outcomes: dict[str, Outcome] = {}  # the last race of each entry in the menu
        self.shown: str | None = None  # None while the list is
        self._races: dict[str, ComparisonPlan] = {}
        self._request = ComparisonRequest()

    def compose(self) -> ComposeResult:
        with Horizontal(id="catalogue"):
            titles = [Content(f"{n} {x.title}") for n, x in enumerate(EXPERIMENTS.values(), 1)]
            with Vertical(id="menu"):
                yield OptionList(*titles, Content("c Your own comparison…"), classes="panel")
                yield Label(id="varied")
            yield Label(id="brief", classes="panel")
        yield Results(classes="panel")

    def on_mount(self) -> None:
        menu = self.query_one(OptionList)
        menu.highlighted = 0
        entitle(menu, "Experiments", "one key runs one")
        self.watch(self.app, "theme", self.redraw, init=False)

    def enter(self) -> None:
        self.redraw()
        self.screen.set_focus(self if self.shown else self.query_one(OptionList))

    def on_focus(self) -> None:
        if not self.shown:
            self.enter()

    def close(self) -> None:
        self.cancel_job("race")

    def redraw(self) -> None:
        results = self.query_one(Results)
        results.display, self.query_one("#catalogue").display = bool(self.shown), not self.shown
        if self.shown:
            results.show(self.outcomes[self.shown])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cancel":
            return any(outcome.state == "running" for outcome in self.outcomes.values())
        return bool(self.shown) or action not in ("list", "again", "figure", "export")

    def glossary(self) -> list[tuple[str, str]]:
        """The settings that are named on the screen."""
        picked = EXPERIMENTS.get(_MENU[self.query_one(OptionList).highlighted or 0])
        arms = self.outcomes[self.shown].standings.arms if self.shown else picked and picked.arms
        return [
            (name, f": {x.help}. {x.explanation}") for name, x in _settings_in(arms or ()).items()
        ]

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        brief, experiment = (
            self.query_one("#brief", Label),
            EXPERIMENTS.get(_MENU[event.option_index]),
        )
        entitle(brief, "What it tests")
        own = "Any methods, settings or code of your own, on equal budgets."
        brief.show(*_description(experiment) if experiment else [own])
        varied = _settings_in(experiment.varied if experiment else ())
        self.query_one("#varied", Label).show(
            *(line((f"{name}: ", "bold"), (x.explanation, MUTED)) for name, x in varied.items())
        )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        with shown_errors(self):
            self.action_digit(event.option_index + 1)

    def action_digit(self, digit: int) -> None:
        """A race that has run, or is running, is shown as it stands."""
        self.query_one(OptionList).highlighted, name = digit - 1, _MENU[digit - 1]
        earlier = self.outcomes.get(name)
        if earlier and (name == _OWN or earlier.state in ("running", "done")):
            self._view(name)
        elif name == _OWN:
            self.action_custom()
        else:
            self._start(name, ComparisonPlan.plan(experiment=name))

    def action_list(self) -> None:
        self._view(None)

    def _view(self, name: str | None) -> None:
        self.shown = name
        self.enter()

    def action_custom(self, problem: str = "") -> None:
        self.query_one(OptionList).highlighted = _MENU.index(_OWN)
        board = self.shared.board

        def plan(request: ComparisonRequest) -> None:
            self._request = request
            self.in_background(
                "plan",
                lambda _: request.plan(board),
                partial(self._start, _OWN),
                failed=lambda error: self.action_custom(str(error)),
                awaited=True,
            )

        self.ask(RaceForm(board, self._request, problem), plan)

    def action_again(self) -> None:
        if self.shown:
            self._start(self.shown, self._races[self.shown].with_next_seeds())

    def _start(self, name: str, race: ComparisonPlan) -> None:
        def run(job: Job) -> Comparison:
            standings = race.before_start()
            with closing(race.run()) as updates:
                for newer in updates:
                    if job():
                        break
                    if len(newer.trials) > len(standings.trials):
                        job.report(standings := newer)
            return standings

        self.action_cancel()
        self._races[name], self.outcomes[name] = (
            race,
            Outcome(race.before_start(), "running", race.experiment),
        )
        self._view(name)
        self.in_background(
            "race",
            run,
            lambda standings: self._change(name, standings=standings, state="done"),
            lambda standings: self._change(name, standings=standings),
            lambda error: self._change(name, state="failed", problem=sentence(error)),
        )

    def _change(self, name: str, **changes: Any) -> None:
        self.outcomes[name] = self.outcomes[name]._replace(**changes)
        self.redraw()

    def action_cancel(self) -> None:
        self.cancel_job("race")
        for name, outcome in self.outcomes.items():
            if outcome.state == "running":
                self._change(name, state="cancelled")

    def _results(self) -> tuple[str, Comparison]:
        if not self.shown or not self.outcomes[self.shown].standings.trials:
            raise UserError("there are no results to save yet")
        return self.shown, self.outcomes[self.shown].standings

    def action_figure(self) -> None:
        name, standings = self._results()
        export_figure(self, standings, name)

    def action_export(self) -> None:
        note = "Every measurement of every seed"
        export_csv(self, self._results()[1].to_csv, "comparison.csv", note)
