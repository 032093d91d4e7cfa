"""A comparison as a table."""

import numpy as np

from tttac.experiments.comparison import Comparison
from tttac.learning.settings import GOALS
from tttac.support.tables import aligned, short_count

_IF_THERE_IS_ROOM = ("staleness", "critic_error", "return_vs_random_as_x")
_NARROWEST_LABEL = 12
Columns = dict[str, list[str]]


def _figure_column(comparison: Comparison, name: str, with_range: bool) -> Columns:
    quantity, figures = comparison.quantity(name), comparison.figures(name)
    if not any(values.any() for values in figures.values()) and name not in comparison.about:
        return {}
    cells = dict.fromkeys(comparison.begun, "–")
    for arm, values in figures.items():
        low, high = (f"{x:.{quantity.digits}f}" for x in (values.min(), values.max()))
        cells[arm] = quantity.format(np.median(values)) + f" ({low}–{high})" * with_range
    return {quantity.heading: list(cells.values())}


def _goal_column(comparison: Comparison, goal: str) -> Columns:
    arrivals = {arm: comparison.arrival(arm, goal) for arm in comparison.begun}
    cells = [
        ("" if games is None else f"{seconds:.2f}s {short_count(games)} ")
        + f"{seeds}/{len(comparison.begun[arm])}"
        for arm, (seeds, seconds, games) in arrivals.items()
    ]
    return {goal: cells} if any(arrival.seeds for arrival in arrivals.values()) else {}


def _lines(columns: Columns) -> list[str]:
    return aligned([list(columns), *zip(*columns.values(), strict=True)])


def standings_table(comparison: Comparison, width: int) -> list[str]:
    """A heading and a line for each arm that has results, no wider than `width`.

    What the comparison is about is always there; other columns are added whole, while they fit.
    """
    labels = [comparison.labels[arm] for arm in comparison.begun]
    columns = {"arm": labels}
    if len({len(trials) for trials in comparison.begun.values()}) > 1:
        columns["seeds"] = [str(len(trials)) for trials in comparison.begun.values()]
    for with_range in (True, False):
        for name in comparison.about:
            columns |= _figure_column(comparison, name, with_range)
        excess = len(_lines(columns)[0]) - width
        room = max(map(len, labels)) - excess
        if room >= _NARROWEST_LABEL or excess <= 0:
            break
    columns["arm"] = [_shortened(label, max(room, _NARROWEST_LABEL)) for label in labels]
    optional = [_goal_column(comparison, goal) for goal in GOALS] + [
        _figure_column(comparison, name, False)
        for name in _IF_THERE_IS_ROOM
        if name not in comparison.about
    ]
    for column in optional:
        if len(_lines(columns | column)[0]) <= width:
            columns |= column
    return _lines(columns)


def _shortened(label: str, room: int) -> str:
    """Labels differ most often at the end."""
    return label if len(label) <= room else f"{label[:3]}…{label[4 - room :]}"
