"""The page that says what a run is, and what it has done so far."""

from collections.abc import Mapping

import numpy as np

from tttac.learning.settings import Settings, flag
from tttac.support.tables import short_count
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.widgets.text import MUTED, Piece, line, side_style

_OUTCOMES = {"win": "won", "draw": "drawn", "loss": "lost"}  # A "loss" is what training lowers.


def summary_lines(snapshot: RunSnapshot) -> list[Piece]:
    settings = snapshot.settings
    counters = snapshot.counters
    facts = {
        "method": "your own loop" if snapshot.has_own_loop else settings.method,
        "opponent": "itself" if settings.self_play else settings.opponent,
        "aids": ", ".join(_aid_names(settings)) or "none",
    }
    if counters.games:
        facts["training games"] = short_count(counters.games)
        if not settings.self_play:
            counts = map(short_count, (counters.wins, counters.draws, counters.losses))
            facts["training games"] = "won {}, drew {}, lost {}".format(*counts)
        games_per_second = counters.games / max(counters.seconds, 1e-9)
        facts["speed"] = f"{short_count(games_per_second)} games/s on {snapshot.device}"
    staleness = snapshot.history.column("staleness")
    if np.isfinite(staleness).any():
        facts["gradients"] = f"{np.nanmean(staleness):.1f} updates stale"
    lines: list[Piece] = [line((f"{name}: ", MUTED), text) for name, text in facts.items()]
    if "win_vs_random_as_x" in snapshot.history.latest:
        lines += ["", *_results_against_random(snapshot.history.latest)]
    return lines


def _aid_names(settings: Settings) -> list[str]:
    return [settings.inputs if aid == "inputs" else flag(aid) for aid in settings.aids_in_use()]


def _results_against_random(row: Mapping[str, float]) -> list[Piece]:
    heading = "".join(f"{word:>8}" for word in _OUTCOMES.values())
    lines: list[Piece] = [("Against a random player, exactly:", MUTED), (f"    {heading}", MUTED)]
    for side in "XO":
        rates = [row[f"{outcome}_vs_random_as_{side.lower()}"] for outcome in _OUTCOMES]
        figures = "".join(f"{rate:8.1%}" for rate in rates)
        lines.append(line((f"as {side}", side_style(side)), figures))
    return lines
