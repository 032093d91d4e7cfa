"""The chart of a run's strength, which Train and Agents both show."""

from collections.abc import Sequence

import numpy as np

from tttac.evaluation.strength_summary import strength_percent
from tttac.storage.history import History
from tttac.ui.widgets.chart import Plot, Series

_LONG_RUN = 2000  # updates; beyond it, a linear axis would squash the climb into one column


def strength_plot(history: History, markers: Sequence[tuple[float, str]] = ()) -> Plot:
    """Exact where it can be; otherwise a match score, shaded with its 95% interval."""
    updates, exact = history.column("updates"), "optimal" in history.latest
    percent = np.array([strength_percent(row) for row in history.rows])
    margin = 100 * np.nan_to_num(history.column("score_margin"))
    spread = None if exact else ((percent - margin).clip(0), (percent + margin).clip(max=100))
    goals = sorted((when.updates, goal) for goal, when in history.milestones.items())
    log_x = exact and updates[-1] > _LONG_RUN
    return Plot(
        "optimal positions, %" if exact else "score vs lines, %",
        [Series(updates, percent, colour=2, spread=spread)],
        "updates, log" if log_x else "updates",
        [*goals, *markers],
        high=100,
        log_x=bool(log_x),
        zoom_top=exact,
    )
