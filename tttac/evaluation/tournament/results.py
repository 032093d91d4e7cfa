"""The result of a tournament, and its forms as JSON and CSV."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tttac.evaluation.tournament.ratings import ratings
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.support.notebook import as_html
from tttac.support.tables import aligned, csv_text, percent, short_list

_STRENGTHS = ("optimal", "positions", "unbeatable_as_x", "unbeatable_as_o")
_MOST_PRINTED = 20


class Standing(NamedTuple):
    name: str
    score: float
    """The mean against all the others; a draw scores a half."""
    margin: float
    """Half a 95% interval of the score; 0 where it is exact."""
    rating: float
    strength: dict[str, float]
    """It has `unbeatable_as_x` and `unbeatable_as_o` up to 16 cells, and `optimal` up to 12."""

    @property
    def unbeatable_as(self) -> str:
        """Such as "X and O"; empty where that cannot be judged."""
        seats = [seat for seat in "XO" if self.strength.get(f"unbeatable_as_{seat.lower()}")]
        if self.strength and not seats:
            return "neither"
        return " and ".join(seats)


class Failure(NamedTuple):
    name: str
    error: str


@dataclass(frozen=True, repr=False)
class Tournament:
    """What `tttac.tournament` returns."""

    board: Board
    agents: list[Standing]
    """The entries that finished, with the best first."""
    scores: NDArray
    """`scores[i, j]` is the score of `agents[i]` against `agents[j]`."""
    margins: NDArray
    failed: list[Failure]
    ignored: list[str]
    """Files in the folders that are neither profiles nor code."""
    unsteady: list[str]
    """Entries that answer differently when asked again, and so played real games."""
    unfinished: dict[str, dict[str, float]] = field(default_factory=dict)
    """The strength of the entries that failed because the memory ran out during the matches."""

    def __repr__(self) -> str:
        how = "exact" if self.exact else "estimated from games"
        rows = [["", "name", "score", "rating"]]
        for rank, agent in enumerate(self.agents[:_MOST_PRINTED], start=1):
            rows.append([str(rank), agent.name, percent(agent.score, 1), f"{agent.rating:.0f}"])
        lines = [f"Tournament on {self.board}: {len(self.agents)} graded, scores are {how}"]
        lines += aligned(rows, text_columns=2)
        if len(self.agents) > _MOST_PRINTED:
            lines.append(f"and {len(self.agents) - _MOST_PRINTED:,} more")
        if self.failed:
            lines.append(f"Not graded: {short_list([failure.name for failure in self.failed])}")
        return "\n".join(lines)

    _repr_html_ = as_html

    @property
    def exact(self) -> bool:
        return not self.margins.any() and not self.unsteady

    def to_json(self) -> dict[str, Any]:
        return {
            "board": str(self.board),
            "exact": self.exact,
            "agents": [
                {"name": name, "score": score, "margin": margin, "rating": rating} | strength
                for name, score, margin, rating, strength in self.agents
            ],
            "scores": self.scores.tolist(),
            "margins": self.margins.tolist(),
            "failed": [
                failure._asdict() | self.unfinished.get(failure.name, {}) for failure in self.failed
            ],
            "ignored": self.ignored,
            "unsteady": self.unsteady,
        }

    def to_csv(self) -> str:
        """A row for every entry, the failed ones too, so that no student drops off the list."""
        against = [f"vs {agent.name}" for agent in self.agents]
        columns = ["name", "score", "margin", "rating", *_STRENGTHS, "error", *against]
        rows = [
            agent | dict(zip(against, scores, strict=True))
            for agent, scores in zip(self.to_json()["agents"], self.scores.tolist(), strict=True)
        ]
        text = io.StringIO()
        writer = csv.DictWriter(text, columns)
        writer.writeheader()
        for row in [*rows, *self.to_json()["failed"]]:
            for column, cell in row.items():
                if isinstance(cell, str):
                    row[column] = csv_text(cell)
            writer.writerow(row)
        return text.getvalue()


def ranked(
    names: list[str], scores: NDArray, margins: NDArray, strengths: Mapping[str, dict[str, float]]
) -> tuple[list[Standing], NDArray, NDArray]:
    """The standings, and both tables in the same order."""
    if not names:
        return [], scores, margins
    opponents = max(len(names) - 1, 1)
    means = (0.5 + (scores - 0.5).sum(1) / opponents).round(12)
    mean_margins = np.linalg.norm(margins, axis=1) / opponents
    elo = ratings(scores).round(1)
    order = np.argsort(-means, kind="stable")
    standings = []
    for index in order:
        standing = Standing(
            name=names[index],
            score=means[index].item(),
            margin=mean_margins[index].item(),
            rating=elo[index].item(),
            strength=strengths.get(names[index], {}),
        )
        standings.append(standing)
    return standings, scores[np.ix_(order, order)], margins[np.ix_(order, order)]
