"""One row of a run's history as a percentage, a goal or a few words. Nothing is measured here."""

from collections.abc import Mapping

import numpy as np


def strength_percent(row: Mapping[str, float]) -> float:
    """Optimal positions where all can be judged; elsewhere, the score against the line player."""
    if "optimal" in row:
        return 100 * row["optimal"] / max(row.get("positions", 1), 1)
    return 100 * row.get("score_vs_lines", np.nan)


def reached_in(row: Mapping[str, float]) -> str | None:
    """The higher goal that the row shows to be reached, if any."""
    if "optimal" in row and row["optimal"] == row.get("positions"):
        return "perfect"
    return "unbeatable" if row.get("unbeatable_as_x") and row.get("unbeatable_as_o") else None


def strength_in_words(row: Mapping[str, float]) -> str:
    reached = reached_in(row)
    if reached:
        return reached
    if "optimal" in row:
        rounded_down = np.floor(10 * strength_percent(row)) / 10  # Only a perfect agent has 100%.
        return f"{rounded_down:.1f}% optimal"
    if "score_vs_lines" in row:
        return f"{row['score_vs_lines']:.0%} ± {row.get('score_margin', 0):.0%} vs lines"
    return "not measured"
