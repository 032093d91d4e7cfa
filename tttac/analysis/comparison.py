"""Summing up a race between settings, over several seeds."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from tttac.analysis.strength import strength_percent
from tttac.game.arrays import Host
from tttac.learning.history import COLUMNS, History, Milestone
from tttac.learning.settings import GOALS
from tttac.tables import short_count


class Trial(NamedTuple):
    arm: str
    seed: int
    history: History


class Curve(NamedTuple):
    spent: Host
    median: Host
    low: Host  # the worst seed
    high: Host  # the best seed


class Arrival(NamedTuple):
    """How many seeds reached a goal, and the median seed's cost; None unless most did."""

    seeds: int
    seconds: float | None
    games: float | None


@dataclass(frozen=True)
class Comparison:
    arms: tuple[str, ...]
    unit: str  # "games" or "seconds"
    budget: float
    seeds: int
    trials: tuple[Trial, ...] = ()

    @property
    def planned(self) -> int:
        return len(self.arms) * self.seeds

    def histories(self, arm: str) -> list[History]:
        return [trial.history for trial in self.trials if trial.arm == arm]

    def curve(self, arm: str, points: int = 60) -> Curve:
        """Strength in percent, against the budget spent."""
        spent = np.linspace(0, self.budget, points)
        strengths = [
            np.interp(spent, history.column(self.unit), list(map(strength_percent, history.rows)))
            for history in self.histories(arm)
        ]
        return Curve(spent, np.median(strengths, 0), np.min(strengths, 0), np.max(strengths, 0))

    def arrival(self, arm: str, goal: str) -> Arrival:
        never = Milestone(0, 0, math.inf)
        reached = [history.milestones.get(goal, never) for history in self.histories(arm)]
        seconds = median(milestone.seconds for milestone in reached)
        games = median(math.inf if milestone is never else milestone.games for milestone in reached)
        count = sum(milestone is not never for milestone in reached)
        return Arrival(count, seconds, games) if seconds < math.inf else Arrival(count, None, None)

    def final(self, arm: str, column: str) -> float | None:
        """The median over seeds of a figure at the end; for staleness, of its mean."""
        series = [history.column(column) for history in self.histories(arm)]
        known = [values[~np.isnan(values)] for values in series]
        ends = [v.mean() if column == "staleness" else v[-1] for v in known if v.size]
        return float(median(ends)) if ends else None

    def begun(self) -> Sequence[str]:
        return [arm for arm in self.arms if self.histories(arm)]

    def summary(self) -> dict[str, object]:
        arms = [
            {"arm": arm, "seeds": len(self.histories(arm))}
            | {goal: self.arrival(arm, goal)._asdict() for goal in GOALS}
            | {"final": {c: x for c in COLUMNS if (x := self.final(arm, c)) is not None}}
            | {"strength": {name: x.tolist() for name, x in self.curve(arm)._asdict().items()}}
            for arm in self.begun()
        ]
        return {"unit": self.unit, "budget": self.budget, "arms": arms}

    def _cost(self, arm: str, goal: str) -> str:
        seeds, seconds, games = self.arrival(arm, goal)
        share = f"{seeds}/{len(self.histories(arm))}"
        return share if games is None else f"{seconds:.2f}s {short_count(games)} {share}"

    def table(self, wide: bool) -> list[list[str]]:
        """A heading and a row for each arm. A goal shows its seconds, games and seeds."""
        arms = self.begun()
        exact = any("optimal" in trial.history.latest for trial in self.trials)
        strength = [self.curve(arm, 2) for arm in arms]
        columns = {
            "arm": list(arms),
            "optimal" if exact else "vs lines": [f"{c.median[-1]:.1f}%" for c in strength],
        }
        if wide:
            columns["spread"] = [f"{c.low[-1]:.1f}–{c.high[-1]:.1f}" for c in strength]
        for goal in GOALS:
            if exact or any(self.arrival(arm, goal).seeds for arm in arms):
                columns[goal] = [self._cost(arm, goal) for arm in arms]
        extras = {"critic error": "critic_error", "X vs random": "return_vs_random_as_x"}
        for title, name in ({"stale": "staleness"} | (extras if wide else {})).items():
            if any(ends := [self.final(arm, name) for arm in arms]):
                columns[title] = [f"{end or 0:.{1 if name == 'staleness' else 3}f}" for end in ends]
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]

    def to_csv(self) -> str:
        """Every measurement of every trial. An arm's label begins with its method's name."""
        text = io.StringIO()
        writer = csv.DictWriter(text, ["arm", "seed", *COLUMNS], lineterminator="\n")
        writer.writeheader()
        for arm, seed, history in sorted(
            self.trials, key=lambda t: (self.arms.index(t.arm), t.seed)
        ):
            writer.writerows({"arm": arm, "seed": seed} | row for row in history.rows)
        return text.getvalue()
