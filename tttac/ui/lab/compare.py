"""The page of experiments and of the user's own comparisons. They train in other processes."""

from collections.abc import Iterable
from contextlib import closing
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
from tttac.ui.dialogs.comparison_form import ComparisonForm, ComparisonRequest
from tttac.ui.dialogs.export import export_csv, export_figure
from tttac.ui.jobs import Job
from tttac.ui.keys import key
from tttac.ui.lab.results import ComparisonState, Results
from tttac.ui.pane import Pane
from tttac.ui.panel import sentence, shown_errors
from tttac.ui.state import Shared
from tttac.ui.widgets.text import MUTED, Piece, PlainLabel, line, set_border_text

_OWN = "comparison"
_MENU = [*EXPERIMENTS, _OWN]
_ABOUT_OWN = "Compare any methods, settings or code of your own, on equal budgets."


def _settings_named_in(arms: Iterable[str]) -> dict[str, Spec]:
    specs = {flag(name): spec for name, spec in SPECS.items()}
    named = {}
    for word in " ".join(arms).split():
        name, equals_sign, _value = word.partition("=")
        if equals_sign and name in specs:
            named[name] = specs[name]
    return named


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
        key("escape", "show_list", "List", "Go back to the list; a comparison keeps running"),
        key("n", "new_comparison", "New", "Compare methods or settings of your own choice"),
        key("delete", "cancel", "Cancel", "Cancel the comparison, and keep its finished runs"),
        key("f", "figure", "Figure", "Save the charts as PNG, SVG or PDF"),
        key("s", "export", "CSV", "Save every measurement as CSV"),
        key("r", "run_again", "Again", "Run it again, with new seeds"),
        *keys.DIGITS,
    ]

    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(shared, id)
        self.comparisons: dict[str, ComparisonState] = {}  # the latest for each row of the menu
        self.shown: str | None = None  # None while the menu is shown
        self._request = ComparisonRequest()

    def compose(self) -> ComposeResult:
        titles = [f"{number} {each.title}" for number, each in enumerate(EXPERIMENTS.values(), 1)]
        titles.append("n Your own comparison…")
        with Horizontal(id="catalogue"):
            with Vertical(id="menu"):
                yield OptionList(*map(Content, titles), classes="panel")
                yield PlainLabel(id="varied")
            yield PlainLabel(id="description", classes="panel")
        yield Results(classes="panel")

    def on_mount(self) -> None:
        menu = self.query_one(OptionList)
        menu.highlighted = 0
        set_border_text(menu, "Experiments", "Enter runs one")
        set_border_text(self.query_one("#description"), "What it tests")
        self.watch(self.app, "theme", self.redraw, init=False)

    def enter(self) -> None:
        self.redraw()
        self.screen.set_focus(self if self.shown else self.query_one(OptionList))

    def on_focus(self) -> None:
        if not self.shown:
            self.enter()

    def close(self) -> None:
        self.cancel_job("comparison")

    def redraw(self) -> None:
        results = self.query_one(Results)
        results.display = self.shown is not None
        self.query_one("#catalogue").display = self.shown is None
        if self.shown:
            results.show(self.comparisons[self.shown])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cancel":
            return any(state.status == "running" for state in self.comparisons.values())
        if action in ("show_list", "run_again", "figure", "export"):
            return self.shown is not None
        return True

    @property
    def _highlighted_experiment(self) -> Experiment | None:
        return EXPERIMENTS.get(_MENU[self.query_one(OptionList).highlighted or 0])

    def glossary(self) -> list[tuple[str, str]]:
        """The settings that are named on the screen."""
        arms: Iterable[str] = ()
        if self.shown:
            arms = self.comparisons[self.shown].comparison.arms
        elif experiment := self._highlighted_experiment:
            arms = experiment.arms
        specs = _settings_named_in(arms)
        return [(name, f": {spec.help}. {spec.explanation}") for name, spec in specs.items()]

    def on_option_list_option_highlighted(self) -> None:
        description = self.query_one("#description", PlainLabel)
        varied = self.query_one("#varied", PlainLabel)
        experiment = self._highlighted_experiment
        if experiment is None:
            description.show(_ABOUT_OWN)
            varied.show()
            return
        description.show(*_description(experiment))
        explanations = []
        for name, spec in _settings_named_in(experiment.varied).items():
            explanations.append(line((f"{name}: ", "bold"), (spec.explanation, MUTED)))
        varied.show(*explanations)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        with shown_errors(self):
            self.action_digit(event.option_index + 1)

    def action_digit(self, digit: int) -> None:
        """Start an experiment. If it is running or has run, only show it."""
        self.query_one(OptionList).highlighted = digit - 1
        name = _MENU[digit - 1]
        earlier = self.comparisons.get(name)
        if earlier and (name == _OWN or earlier.status in ("running", "done")):
            self._show(name)
        elif name == _OWN:
            self.action_new_comparison()
        else:
            self._start(name, ComparisonPlan.plan(experiment=name))

    def action_show_list(self) -> None:
        self._show(None)

    def _show(self, name: str | None) -> None:
        self.shown = name
        self.enter()

    def action_new_comparison(self, problem: str = "") -> None:
        self.query_one(OptionList).highlighted = _MENU.index(_OWN)
        self.ask(ComparisonForm(self.shared.board, self._request, problem), self._plan)

    def _plan(self, request: ComparisonRequest) -> None:
        self._request = request
        board = self.shared.board

        def work(_job: Job) -> tuple[ComparisonPlan, tuple[str, ...]]:
            plan = request.plan(board)
            return plan, tuple(plan.ignored_choices())  # Both may run a user's code.

        def ask_again(error: UserError) -> None:
            self.action_new_comparison(str(error))

        self.in_background(
            "plan", work, lambda result: self._start(_OWN, *result), failed=ask_again, awaited=True
        )

    def action_run_again(self) -> None:
        if self.shown:
            state = self.comparisons[self.shown]
            self._start(self.shown, state.plan.with_next_seeds(), state.warnings)

    def _start(self, name: str, plan: ComparisonPlan, warnings: tuple[str, ...] = ()) -> None:
        def work(job: Job) -> Comparison:
            comparison = plan.before_start()
            with closing(plan.run()) as updates:
                for newer in updates:
                    if job():  # It was cancelled.
                        break
                    if len(newer.trials) > len(comparison.trials):
                        comparison = newer
                        job.report(comparison)
            return comparison

        self.action_cancel()
        self.comparisons[name] = ComparisonState(plan, plan.before_start(), warnings=warnings)
        self._show(name)
        self.in_background(
            "comparison",
            work,
            lambda comparison: self._change(name, comparison=comparison, status="done"),
            progress=lambda comparison: self._change(name, comparison=comparison),
            failed=lambda error: self._change(name, status="failed", error=sentence(error)),
        )

    def _change(self, name: str, **changes: Any) -> None:
        self.comparisons[name] = self.comparisons[name]._replace(**changes)
        self.redraw()

    def action_cancel(self) -> None:
        self.cancel_job("comparison")
        for name, state in self.comparisons.items():
            if state.status == "running":
                self._change(name, status="cancelled")

    def _shown_results(self) -> Comparison:
        if not self.shown or not self.comparisons[self.shown].comparison.trials:
            raise UserError("there are no results to save yet")
        return self.comparisons[self.shown].comparison

    def action_figure(self) -> None:
        export_figure(self, self._shown_results(), self.shown or _OWN)

    def action_export(self) -> None:
        note = "Every measurement of every seed"
        export_csv(self, self._shown_results().to_csv, "comparison.csv", note)
