"""The results of a comparison: a trial for each arm and seed, and what is computed from them."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from tttac.experiments.findings import finding_of, short_labels
from tttac.experiments.quantities import Quantity, quantity_named
from tttac.game.arrays import NDArray
from tttac.learning.settings import GOALS, flag
from tttac.storage.history import COLUMNS, History
from tttac.support.errors import UserError, quoted
from tttac.support.notebook import as_html

_POINTS = 60  # in every curve
_SMOOTHING = 9  # The curve of a noisy quantity is a moving average of this many points.


@dataclass(frozen=True)
class Trial:
    """One arm, trained from one seed."""

    arm: str
    seed: int
    history: History
    # The curves are cached, because a running comparison is summarised after every trial.
    _curves: dict[str, NDArray] = field(default_factory=dict, compare=False, repr=False)

    def curve(self, quantity: Quantity, unit: str, spent: NDArray) -> NDArray:
        if quantity.column not in self._curves:
            values = quantity.series(self.history)
            known = ~np.isnan(values)
            curve = np.full_like(spent, quantity.if_unmeasured)
            if known.any():
                curve = np.interp(spent, self.history.column(unit)[known], values[known])
            self._curves[quantity.column] = curve
        return self._curves[quantity.column]


class Curve(NamedTuple):
    spent: NDArray
    median: NDArray
    low: NDArray  # the lowest seed
    high: NDArray  # the highest seed


class CostOfGoal(NamedTuple):
    """How many seeds reached a goal, and the median cost. That is None unless most seeds did."""

    seeds: int
    seconds: float | None
    games: float | None


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `tttac.compare` returns."""

    arms: tuple[str, ...]
    unit: str  # "games" or "seconds"
    budget: float
    seeds: int  # planned for each arm
    about: tuple[str, ...] = ("strength",)  # the quantities that it is to compare
    title: str = ""
    trials: tuple[Trial, ...] = ()
    differences: dict[str, list[str]] = field(default_factory=dict)
    """Each setting in which the arms differ, with its value in each arm."""

    def __repr__(self) -> str:
        from tttac.experiments.standings import report  # That module imports this one.

        heading = f"Comparison of {', '.join(self.arms)}"
        if not self.trials:
            return f"{heading}: no trial has finished"
        return f"{heading}\n{report(self, width=100)}"

    _repr_html_ = as_html

    @property
    def planned(self) -> int:
        return len(self.arms) * self.seeds

    @cached_property
    def begun(self) -> dict[str, list[Trial]]:
        """The finished trials of each arm that has any, by seed."""
        trials = sorted(self.trials, key=lambda trial: trial.seed)
        by_arm = {arm: [trial for trial in trials if trial.arm == arm] for arm in self.arms}
        return {arm: found for arm, found in by_arm.items() if found}

    @property
    def labels(self) -> dict[str, str]:
        """Each arm without the words that all of them share."""
        return short_labels(self.arms)[0]

    @property
    def shared(self) -> str:
        return short_labels(self.arms)[1]

    @property
    def differences_in_words(self) -> str:
        if not self.differences:
            return "The arms have the same settings."
        phrases = []
        for name, values in self.differences.items():
            texts = ["not used" if value == "-" else str(value) for value in values]
            phrases.append(f"{flag(name)} ({', '.join(texts)})")
        return f"The arms differ in these settings: {'; '.join(phrases)}."

    @property
    def settings_in_words(self) -> list[str]:
        """What the arms share and how they differ, for a report or a caption."""
        sentences = []
        if self.shared:
            sentences.append(f"Every arm: {self.shared}")
        if len(self.arms) > 1:
            sentences.append(self.differences_in_words)
        return sentences

    @property
    def extent(self) -> str:
        """How many seeds really finished, and on what budget."""
        counts = [len(self.begun.get(arm, ())) for arm in self.arms]
        span = str(max(counts))
        if min(counts) < max(counts):
            span = f"{min(counts)} to {span}"
        seeds = "1 seed" if span == "1" else f"{span} seeds"
        return f"{seeds}, {self.budget:,} {self.unit} each"

    def quantity(self, name: str) -> Quantity:
        return quantity_named(name, [trial.history for trial in self.trials[:1]])

    @cached_property
    def spent(self) -> NDArray:
        """The games or seconds at each point of a curve."""
        return np.linspace(0, self.budget, _POINTS)

    def by_seed(self, arm: str, quantity: str = "strength") -> NDArray:
        """(seeds, points): a curve for each seed. NaN if the arm has no such quantity."""
        if arm not in self.begun:
            raise UserError(f"arm {quoted(arm)}: must be one of {', '.join(self.begun)}")
        chosen = self.quantity(quantity)
        return np.array([trial.curve(chosen, self.unit, self.spent) for trial in self.begun[arm]])

    def curve(self, arm: str, quantity: str = "strength") -> Curve:
        curves = self.by_seed(arm, quantity)
        if self.quantity(quantity).is_noisy:
            points = np.arange(_POINTS)
            in_window = np.abs(points - points[:, None]) <= _SMOOTHING // 2
            moving_average = in_window / in_window.sum(0)
            curves = curves @ moving_average
        return Curve(self.spent, np.median(curves, 0), curves.min(0), curves.max(0))

    def floor(self, quantity: str) -> float:
        """Where an axis should begin. The first steep rise is left out, to show the differences."""
        if self.quantity(quantity).from_zero:
            return 0.0
        lows = [self.curve(arm, quantity).low[_POINTS // 12 :] for arm in self.figures(quantity)]
        scale = 10.0 ** (self.quantity(quantity).digits - 1)
        return math.ceil(scale * np.min(lows) - 1) / scale if lows else 0.0

    @property
    def curves(self) -> dict[str, Curve]:
        """Each arm's strength in percent, against the budget spent."""
        return {arm: self.curve(arm) for arm in self.begun}

    def figures(self, quantity: str = "strength") -> dict[str, NDArray]:
        """For each arm that has the quantity, each seed's last value, or its mean if noisy."""
        figures = {}
        for arm in self.begun:
            curves = self.by_seed(arm, quantity)
            if np.isnan(curves).any():
                continue
            figures[arm] = curves.mean(1) if self.quantity(quantity).is_noisy else curves[:, -1]
        return figures

    def finding_about(self, quantity: str) -> str:
        labels = self.labels
        figures = {labels[arm]: values for arm, values in self.figures(quantity).items()}
        return finding_of(self.quantity(quantity), figures)

    @cached_property
    def findings(self) -> list[str]:
        """A sentence for each quantity that the comparison is about."""
        return [self.finding_about(name) for name in self.about]

    @property
    def finding(self) -> str:
        return " ".join(self.findings)

    def cost_of_goal(self, arm: str, goal: str) -> CostOfGoal:
        milestones = [trial.history.milestones.get(goal) for trial in self.begun[arm]]
        seeds = len(milestones) - milestones.count(None)
        seconds = median(when.seconds if when else math.inf for when in milestones)
        games = median(when.games if when else math.inf for when in milestones)
        if seconds == math.inf:
            return CostOfGoal(seeds, None, None)
        return CostOfGoal(seeds, seconds, games)

    def _final_values(self, arm: str) -> dict[str, float]:
        """The median over the seeds of each log column's last value, or of the mean staleness."""
        medians = {}
        for column in COLUMNS:
            by_seed = []
            for trial in self.begun[arm]:
                values = trial.history.column(column)
                values = values[~np.isnan(values)]
                if values.size:
                    by_seed.append(values.mean() if column == "staleness" else values[-1])
            if by_seed:
                medians[column] = float(median(by_seed))
        return medians

    def _summary_of(self, arm: str, figures: dict[str, dict[str, NDArray]]) -> dict[str, object]:
        strength = self.curve(arm)._asdict()
        return {
            "arm": arm,
            "seeds": len(self.begun[arm]),
            **{goal: self.cost_of_goal(arm, goal)._asdict() for goal in GOALS},
            "final": self._final_values(arm),
            "strength": {name: values.tolist() for name, values in strength.items()},
            "figures": {
                name: by_arm[arm].tolist() for name, by_arm in figures.items() if arm in by_arm
            },
        }

    def summary(self) -> dict[str, object]:
        """What `compare --json` prints."""
        figures = {name: self.figures(name) for name in self.about}
        return {
            "unit": self.unit,
            "budget": self.budget,
            "arms": [self._summary_of(arm, figures) for arm in self.begun],
            "finding": self.finding,
            "differences": self.differences,
        }

    def to_csv(self) -> str:
        """Every measurement of every trial."""
        return trials_as_csv([trial for trials in self.begun.values() for trial in trials])


def trials_as_csv(trials: Sequence[Trial], heading: bool = True) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, ["arm", "seed", *COLUMNS], lineterminator="\n")
    if heading:
        writer.writeheader()
    for trial in trials:
        for row in trial.history.rows:
            writer.writerow({"arm": trial.arm, "seed": trial.seed} | row)
    return text.getvalue()
