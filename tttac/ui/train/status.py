"""The two lines above a run: what it is doing, and what it is."""

import math
import time

from textual.reactive import var

from tttac.learning.settings import flag
from tttac.support.tables import short_count
from tttac.ui.train.snapshot import Snapshot
from tttac.ui.train.trainer import Activity
from tttac.ui.widgets.text import MUTED, Label, Piece, line

_DOT = (" · ", MUTED)
_STYLES = {"running": "$success", "paused": "$accent", "stopped": "$error"}
_SLOW = 0.5  # seconds; work that has lasted longer is named, with its time so far


class RunStatus(Label):
    snapshot: var[Snapshot | None] = var(None)
    preset: var[str | None] = var(None)
    state = var("running")
    pace = var(math.inf)
    activity: var[Activity | None] = var(None, always_update=True)

    def _compose_lines(self) -> None:
        self.show(line(*self._doing()), line(*self._recipe()))

    watch_snapshot = watch_preset = watch_state = watch_pace = watch_activity = _compose_lines

    def _slow_work(self) -> str:
        activity = self.activity
        if not activity or (seconds := time.monotonic() - activity.since) < _SLOW:
            return ""
        done = "" if activity.share is None else f", {activity.share:.0%}"
        return f"{activity.words}… {seconds:.0f} s{done}"

    def _doing(self) -> list[Piece]:
        if not self.snapshot:
            if self.state == "stopped":
                return [("Not started: n sets up a new run", "$error")]
            return [(self._slow_work() or "setting up…", "$accent")]
        settings, counters = self.snapshot.settings, self.snapshot.counters
        pace = "flat out" if math.isinf(self.pace) else f"{self.pace:g}/s"
        symbol = "▶" if self.state == "running" else "■"
        progress: list[Piece] = [f"update {counters.updates:,}", _DOT]
        if slow_work := self._slow_work():
            progress = [(slow_work, "bold $accent")]
        elif self.state == "paused" and not counters.updates:
            progress.append(("Space runs, u steps", "$accent"))
        else:
            progress.append(f"{short_count(counters.games)} games")
        return [
            (f"{symbol} {self.state} ", f"bold {_STYLES[self.state]}"),
            (f"pace {pace} · ", MUTED),
            (settings.method, "bold"),
            f" seed {settings.seed}",
            _DOT,
            *progress,
        ]

    def _recipe(self) -> list[Piece]:
        if not self.snapshot:
            return []
        settings = self.snapshot.settings
        if settings.code:
            source = line((settings.code.name, "bold"), f" ({settings.code.description})")
        elif self.preset:
            source = line((f"{self.preset} run", "bold"))
        else:
            source = line("self-play" if settings.self_play else f"against {settings.opponent}")
        aids = [settings.inputs if x == "inputs" else flag(x) for x in settings.aids_in_use()]
        return [source, _DOT, (f"aids: {', '.join(aids) or 'none'}", MUTED)]
