"""What a row of measurements says of an agent's strength."""

from collections.abc import Mapping

import numpy as np


def strength_percent(row: Mapping[str, float]) -> float:
    """Optimal positions where all can be judged; elsewhere, the score against the line player."""
    if "optimal" in row:
        return 100 * row["optimal"] / max(row.get("positions", 1), 1)
    return 100 * row.get("score_vs_lines", np.nan)


def reached_in(row: Mapping[str, float]) -> str | None:
    if "optimal" in row and row["optimal"] == row.get("positions"):
        return "perfect"
    return "unbeatable" if row.get("unbeatable_as_x") and row.get("unbeatable_as_o") else None


def strength_in_words(row: Mapping[str, float]) -> str:
    if reached := reached_in(row):
        return reached
    if "optimal" in row:
        return f"{np.floor(10 * strength_percent(row)) / 10:.1f}% optimal"
    if "score_vs_lines" in row:
        return f"{row['score_vs_lines']:.0%} ± {row.get('score_margin', 0):.0%} vs lines"
    return "not measured"
