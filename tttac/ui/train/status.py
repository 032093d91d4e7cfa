"""The line above a run, which says what it is and what it is doing."""

import math
import time

from textual.content import Content
from textual.reactive import var

from tttac.course.exercises import exercise_of_file
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.train.trainer import Activity
from tttac.ui.widgets.text import MUTED, Piece, PlainLabel, line

_STATES = {
    "running": ("▶ running", "bold $success"),
    "paused": ("■ paused", "bold $accent"),
    "stopped": ("■ stopped", "bold $error"),
}
_SLOW_SECONDS = 0.5  # Work that takes longer than this is named, with its time so far.


class RunStatus(PlainLabel):
    snapshot: var[RunSnapshot | None] = var(None)
    preset: var[str | None] = var(None)
    state = var("running")
    behind_dialog = var(False)
    pace = var(math.inf)
    activity: var[Activity | None] = var(None, always_update=True)

    def _redraw(self) -> None:
        if self.snapshot:
            parts = map(line, self._parts(self.snapshot))
            self.show(Content.styled(" · ", MUTED).join(parts))
        elif self.state == "stopped":
            self.show(("The run did not start. Press n to set up a new one.", "$error"))
        else:
            self.show((self._slow_work() or "setting up…", "$accent"))

    watch_snapshot = watch_preset = watch_state = _redraw
    watch_behind_dialog = watch_pace = watch_activity = _redraw

    def _parts(self, snapshot: RunSnapshot) -> list[Piece]:
        settings = snapshot.settings
        state = self.state
        if state == "running" and self.behind_dialog:
            state = "paused"
        parts: list[Piece] = [_STATES[state]]
        if settings.code and exercise_of_file(settings.code.name):  # Its name says what is in it.
            parts.append((settings.code.name, "bold"))
        elif settings.code:
            parts.append(line((settings.code.name, "bold"), f" ({settings.code.description})"))
        elif self.preset:
            parts.append((f"{self.preset} run", "bold"))
        if not snapshot.has_own_loop:
            parts.append(f"{settings.method} seed {settings.seed}")
        if slow_work := self._slow_work():
            return [*parts, (slow_work, "bold $accent")]
        parts.append(f"update {snapshot.counters.updates:,}")
        if self.state == "paused" and snapshot.counters.updates == 0:
            parts.append(("Space starts it", "$accent"))
        elif math.isinf(self.pace):
            parts.append(("full speed", MUTED))
        else:
            parts.append((f"{self.pace:g} updates/s", MUTED))
        return parts

    def _slow_work(self) -> str:
        if self.activity is None:
            return ""
        seconds = time.monotonic() - self.activity.started_at
        if seconds < _SLOW_SECONDS:
            return ""
        text = f"{self.activity.description}… {seconds:.0f} s"
        if self.activity.progress is not None:
            text += f", {self.activity.progress:.0%}"
        return text
