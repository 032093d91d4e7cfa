"""A comparison as text: its table, and the report around the table."""

import textwrap

import numpy as np

from tttac.experiments.comparison import Comparison
from tttac.learning.settings import GOALS
from tttac.support.errors import shortened
from tttac.support.tables import aligned, short_count

_OPTIONAL_QUANTITIES = ("staleness", "critic_error", "return_vs_random_as_x")
_NARROWEST_LABEL = 12
Columns = dict[str, list[str]]
"""From each column's heading to its cells."""


def report(comparison: Comparison, width: int) -> str:
    """What was compared, the table, and the findings."""
    lines = [f"Medians of {comparison.extent}; in brackets, the lowest and the highest seed"]
    for sentence in comparison.settings_in_words:
        lines.append(textwrap.fill(sentence, width))
    lines += standings_table(comparison, width)
    if len(comparison.arms) > 1:
        lines.append("")
        lines += [textwrap.fill(finding, width) for finding in comparison.findings]
    return "\n".join(lines)


def standings_table(comparison: Comparison, width: int) -> list[str]:
    """A heading and a line for each arm that has results, no wider than `width`.

    The quantities that the comparison is about are always shown. Others are added if they fit.
    """
    labels = [comparison.labels[arm] for arm in comparison.begun]
    columns = {"arm": labels}
    seed_counts = [str(len(trials)) for trials in comparison.begun.values()]
    if len(set(seed_counts)) > 1:
        columns["seeds"] = seed_counts

    # If the table is too wide, the labels are shortened. If that is not enough, the ranges go.
    for with_range in (True, False):
        for name in comparison.about:
            columns |= _quantity_column(comparison, name, with_range)
        excess = _width_of(columns) - width
        label_width = max(map(len, labels)) - excess
        if label_width >= _NARROWEST_LABEL or excess <= 0:
            break
    columns["arm"] = [_shortened(label, max(label_width, _NARROWEST_LABEL)) for label in labels]

    optional = [_goal_column(comparison, goal) for goal in GOALS]
    for name in _OPTIONAL_QUANTITIES:
        if name not in comparison.about:
            optional.append(_quantity_column(comparison, name, with_range=False))
    for column in optional:
        if _width_of(columns | column) <= width:
            columns |= column
    return _lines(columns)


def _quantity_column(comparison: Comparison, name: str, with_range: bool) -> Columns:
    quantity = comparison.quantity(name)
    figures = comparison.figures(name)
    is_all_zero = not any(values.any() for values in figures.values())
    if is_all_zero and name not in comparison.about:
        return {}
    cells = dict.fromkeys(comparison.begun, "–")
    for arm, values in figures.items():
        cells[arm] = quantity.format(np.median(values))
        if with_range:
            digits = quantity.digits
            cells[arm] += f" ({values.min():.{digits}f}–{values.max():.{digits}f})"
    return {quantity.heading: list(cells.values())}


def _goal_column(comparison: Comparison, goal: str) -> Columns:
    costs = {arm: comparison.cost_of_goal(arm, goal) for arm in comparison.begun}
    if not any(cost.seeds for cost in costs.values()):
        return {}
    cells = []
    for arm, cost in costs.items():
        cell = f"{cost.seeds}/{len(comparison.begun[arm])}"
        if cost.games is not None:
            cell = f"{cost.seconds:.2f}s {short_count(cost.games)} {cell}"
        cells.append(cell)
    return {goal: cells}


def _lines(columns: Columns) -> list[str]:
    rows = zip(*columns.values(), strict=True)
    return aligned([list(columns), *rows])


def _width_of(columns: Columns) -> int:
    return len(_lines(columns)[0])


def _shortened(label: str, width: int) -> str:
    """The end is kept, because labels differ most often there."""
    return shortened(label, width, keep_end=width - 4)
