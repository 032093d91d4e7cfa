"""The measurements of a run, in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np

from tttac.game.arrays import Host

MOST_ROWS = 320
T = TypeVar("T")


class Milestone(NamedTuple):
    updates: int
    games: int
    seconds: float


def thinned(items: Sequence[T], updates: Sequence[float], most: int) -> tuple[T, ...]:
    """At most `most` items that still span the run, with extra detail at its eventful start."""
    if len(items) <= most:
        return tuple(items)
    last = updates[-1]
    wanted = np.concatenate([np.linspace(0, last, most // 2), np.geomspace(1, last, most // 4)])
    kept = np.unique(np.searchsorted(updates, wanted).clip(max=len(items) - 1))
    return tuple(items[index] for index in kept)


@dataclass(frozen=True)
class History:
    rows: tuple[dict[str, float], ...] = ()
    milestones: dict[str, Milestone] = field(default_factory=dict)  # "unbeatable" and "perfect"

    def with_row(self, row: dict[str, float]) -> "History":
        rows = (*self.rows, row)
        return replace(self, rows=thinned(rows, [row["updates"] for row in rows], MOST_ROWS))

    def with_milestone(self, name: str, milestone: Milestone) -> "History":
        return replace(self, milestones={name: milestone} | self.milestones)

    def column(self, name: str) -> Host:
        """NaN where a row lacks it."""
        return np.array([row.get(name, np.nan) for row in self.rows], float)

    def columns(self) -> dict[str, Host]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return {name: self.column(name) for name in names}
