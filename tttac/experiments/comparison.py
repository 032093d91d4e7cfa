"""The results of a race between settings, over several seeds."""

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
from tttac.storage.history import COLUMNS, History, Milestone
from tttac.support.errors import UserError, quoted

_POINTS = 60
_SMOOTHING = 9  # points that a noisy quantity's curve is averaged over


@dataclass(frozen=True)
class Trial:
    arm: str
    seed: int
    history: History
    # A running race is summed up again after every trial.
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


class Arrival(NamedTuple):
    """How many seeds reached a goal, and the median seed's cost; None unless most did."""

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
        return f"<Comparison of {', '.join(self.arms)}: {self.extent}>"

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
        listed = [
            f"{flag(name)} ({', '.join(map(str, x))})" for name, x in self.differences.items()
        ]
        return f"The arms differ in these settings: {'; '.join(listed)}."

    @property
    def extent(self) -> str:
        """How many seeds really finished, and on what budget."""
        counts = [len(self.begun.get(arm, ())) for arm in self.arms]
        least, most = min(counts), max(counts)
        span = f"{least} to {most}" if least < most else str(most)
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
        if self.quantity(quantity).of_one_update:
            points = np.arange(_POINTS)
            near = np.abs(points - points[:, None]) <= _SMOOTHING // 2
            curves = curves @ (near / near.sum(0))
        return Curve(self.spent, np.median(curves, 0), curves.min(0), curves.max(0))

    def floor(self, quantity: str) -> float:
        """Where an axis should begin. The first steep climb would squash what sets arms apart."""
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
        """A figure for each seed, of each arm that has the quantity: its last, or its mean."""
        averaged = self.quantity(quantity).of_one_update
        curves = {arm: self.by_seed(arm, quantity) for arm in self.begun}
        return {
            arm: by_seed.mean(1) if averaged else by_seed[:, -1]
            for arm, by_seed in curves.items()
            if not np.isnan(by_seed).any()
        }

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

    def arrival(self, arm: str, goal: str) -> Arrival:
        never = Milestone(0, 0, math.inf)
        reached = [trial.history.milestones.get(goal, never) for trial in self.begun[arm]]
        seconds = median(milestone.seconds for milestone in reached)
        games = median(math.inf if milestone is never else milestone.games for milestone in reached)
        count = sum(milestone is not never for milestone in reached)
        return Arrival(count, seconds, games) if seconds < math.inf else Arrival(count, None, None)

    def _final(self, arm: str, column: str) -> float | None:
        """The median over seeds of a log column at the end; for staleness, of its mean."""
        series = [trial.history.column(column) for trial in self.begun[arm]]
        known = [values[~np.isnan(values)] for values in series]
        ends = [v.mean() if column == "staleness" else v[-1] for v in known if v.size]
        return float(median(ends)) if ends else None

    def summary(self) -> dict[str, object]:
        """What `compare --json` prints."""
        figures = {name: self.figures(name) for name in self.about}
        arms = [
            {"arm": arm, "seeds": len(trials)}
            | {goal: self.arrival(arm, goal)._asdict() for goal in GOALS}
            | {"final": {c: x for c in COLUMNS if (x := self._final(arm, c)) is not None}}
            | {"strength": {name: x.tolist() for name, x in self.curve(arm)._asdict().items()}}
            | {"figures": {name: x[arm].tolist() for name, x in figures.items() if arm in x}}
            for arm, trials in self.begun.items()
        ]
        return {
            "unit": self.unit,
            "budget": self.budget,
            "arms": arms,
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
        writer.writerows({"arm": trial.arm, "seed": trial.seed} | x for x in trial.history.rows)
    return text.getvalue()
