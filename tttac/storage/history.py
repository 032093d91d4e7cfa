"""The measurements of a run, in bounded memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np

from tttac.game.arrays import NDArray

MOST_ROWS = 320
TOTALS = ("updates", "games", "seconds")
"""The columns that every row has."""
# fmt: off
COLUMNS = (
    "updates", "games", "seconds", "loss", "actor_loss", "critic_loss", "entropy", "kl",
    "explained_variance", "staleness", "optimal", "positions", "critic_error",
    *(
        f"{figure}_as_{seat}"
        for seat in "xo"
        for figure in ("unbeatable", "return_vs_random", "win_vs_random", "draw_vs_random",
                       "loss_vs_random")
    ),
    "score_vs_lines", "score_margin", "score_games", "gradient_variance",
)
# fmt: on
T = TypeVar("T")


class Milestone(NamedTuple):
    updates: int
    games: int
    seconds: float


def thinned(items: Sequence[T], updates: Sequence[float], most: int) -> tuple[T, ...]:
    """At most `most` items that still span the run, with more of them near its start."""
    if len(items) <= most:
        return tuple(items)
    last = updates[-1]
    evenly_spaced = np.linspace(0, last, most // 2)
    log_spaced = np.geomspace(1, max(last, 1), most // 4)
    indexes = np.interp(np.append(evenly_spaced, log_spaced), updates, range(len(items)))
    kept = np.unique(indexes.round().astype(int))
    return tuple(items[index] for index in kept)


@dataclass(frozen=True)
class History:
    rows: tuple[dict[str, float], ...] = ()
    milestones: dict[str, Milestone] = field(default_factory=dict)  # "unbeatable" and "perfect"

    @property
    def latest(self) -> dict[str, float]:
        return self.rows[-1] if self.rows else {}

    def with_row(self, row: dict[str, float]) -> "History":
        """A second row for the same update is merged into the first."""
        if self.latest.get("updates") == row["updates"]:
            rows = (*self.rows[:-1], self.latest | row)
        else:
            rows = (*self.rows, row)
        return replace(self, rows=thinned(rows, [row["updates"] for row in rows], MOST_ROWS))

    def with_milestone(self, name: str, milestone: Milestone) -> "History":
        """Only the first time that a goal is reached counts."""
        return replace(self, milestones={name: milestone} | self.milestones)

    def column(self, name: str) -> NDArray:
        """A value for each row, or NaN where the row has none."""
        return np.array([row.get(name, np.nan) for row in self.rows], float)

    def columns(self) -> dict[str, NDArray]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return {name: self.column(name) for name in names}
