"""The chart of a run's strength. The Train and Agents tabs both show it."""

from collections.abc import Sequence

import numpy as np

from tttac.evaluation.strength_summary import strength_percent
from tttac.storage.history import History
from tttac.ui.widgets.chart import GREEN, Plot, Series

# After this many updates, a linear axis would squeeze most of the learning into one column.
_UPDATES_FOR_LOG_AXIS = 2000


def strength_plot(history: History, markers: Sequence[tuple[float, str]] = ()) -> Plot:
    """The exact strength if it is known. Otherwise a match score, with its 95% interval."""
    updates = history.column("updates")
    percent = np.array([strength_percent(row) for row in history.rows])
    milestones = sorted((when.updates, goal) for goal, when in history.milestones.items())
    markers = [*milestones, *markers]
    if "optimal" not in history.latest:
        margin = 100 * np.nan_to_num(history.column("score_margin"))
        interval = ((percent - margin).clip(min=0), (percent + margin).clip(max=100))
        series = Series(updates, percent, colour=GREEN, spread=interval)
        return Plot("score vs lines, %", [series], "updates", markers, high=100)
    log_x = bool(updates[-1] > _UPDATES_FOR_LOG_AXIS)
    return Plot(
        "optimal positions, %",
        [Series(updates, percent, colour=GREEN)],
        "updates, log" if log_x else "updates",
        markers,
        high=100,
        log_x=log_x,
        zoom_top=True,
    )
