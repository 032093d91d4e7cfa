"""A run with everything around it: measuring, milestones, saving and logs."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from tttac.agent.function import FunctionPlayer
from tttac.agent.network_player import NetworkPlayer
from tttac.learning.settings import GOALS, Settings
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.history import Milestone
from tttac.support.errors import UserCodeError, UserError
from tttac.support.signals import ForcedStop
from tttac.training.devices import choose_device
from tttac.training.measurements import Measurement, measurement_on
from tttac.training.opponent import with_opponent

SAVE_EVERY = 2.0  # seconds
MOST_FAILED_SAVES = 3  # in a row
Listener = Callable[[dict[str, float]], object]


class AgentAtUpdate:
    """The agent after one update. Nothing about it is computed until it is asked for."""

    def __init__(self, player: Callable[[], NetworkPlayer]) -> None:
        self._player = player
        self.row: dict[str, float] | None = None

    @cached_property
    def player(self) -> NetworkPlayer:
        return self._player()

    @cached_property
    def measurement(self) -> Measurement:
        return measurement_on(self.player.board)(self.player)

    @property
    def reached(self) -> str | None:
        return self.measurement.reached


class Session:
    """Watching a run never changes what it learns."""

    def __init__(
        self,
        start: Checkpoint,
        device: str = "auto",
        keep: Callable[[Checkpoint], object] | None = None,
    ) -> None:
        start, self.opponent = with_opponent(start)
        from tttac.training.run import Run  # torch loads here, and no sooner

        self.run = Run(start, choose_device(device, lambda _device: start), self.opponent)
        self.history, self._changes, self._keep = start.history, start.changes, keep
        self._measuring = measurement_on(start.settings.board)
        self.listeners: list[Listener] = []  # each is given every new row
        self.moment = AgentAtUpdate(self.run.player)
        self._saved = start.counters.updates, time.monotonic()
        self._first_update, self._measured_since_saving = start.counters.updates, False
        self._failed_saves = 0
        self._last_complete: Checkpoint | None = None
        self.measuring_seconds = 0.0  # what the last measurement cost

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def judge_every(self) -> int:
        return self._measuring.updates_between(self.settings)

    @property
    def saved_updates(self) -> int:
        return self._saved[0] if self._keep else 0

    @property
    def runs_user_code(self) -> bool:
        return self.settings.code is not None or isinstance(self.opponent, FunctionPlayer)

    def step(self) -> None:
        self._repeat_changes()
        self.moment = AgentAtUpdate(self.run.player)
        self.run.step()
        updates = self.run.counters.updates
        if self._looks_for_milestones(updates):
            self.note_milestones()
            if self._keep and self.settings.own_model and self.settings.tabulated:
                # Saving calls the Model for its table, and by then it may have stopped answering.
                self._last_complete = self.checkpoint().complete()
        gap = updates - self.history.latest.get("updates", 0)
        if gap >= max(self.judge_every, updates // 8):
            self.measure()
        if time.monotonic() - self._saved[1] > SAVE_EVERY:
            self._save_in_passing()

    def _save_in_passing(self) -> None:
        """One failure, such as a reader in the way, ends nothing. Several do."""
        try:
            self.save()
            self._failed_saves = 0
        except UserError:
            self._failed_saves += 1
            if self._failed_saves >= MOST_FAILED_SAVES:
                raise

    def _repeat_changes(self) -> None:
        """A repeated run meets the changes that the first one had on resuming."""
        settings, updates = self.settings, self.run.counters.updates
        for change in self._changes:
            if change.updates == updates:
                settings = change.applied(settings)
        if settings != self.settings:
            from tttac.training.run import Run

            start = replace(self.run.checkpoint(), settings=settings)
            self.run.close()
            self.run = Run(start, self.run.device, self.opponent)

    def _looks_for_milestones(self, updates: int) -> bool:
        """Until the last one is reached, and ever more rarely in a run that never gets there."""
        every = self.judge_every
        due = updates % (every * (1 + updates // (100 * every))) == 0
        return due and any(goal not in self.history.milestones for goal in self._measuring.goals)

    def note_milestones(self) -> str | None:
        reached, counters = self.moment.reached, self.run.counters
        when = Milestone(counters.updates, counters.games, counters.seconds)
        for goal in GOALS[: GOALS.index(reached) + 1] if reached else ():
            self.history = self.history.with_milestone(goal, when)
        return reached

    def measure(self) -> dict[str, float]:
        """The figures of the agent as it is now, added to the history."""
        run, moment, began = self.run, self.moment, time.perf_counter()
        if moment.row is None:
            resumed = self.history.latest.get("updates") == run.counters.updates
            row = {name: getattr(run.counters, name) for name in ("updates", "games", "seconds")}
            row |= run.metrics | run.diagnostics(moment.player)
            row |= moment.measurement.figures(self.opponent, self.settings.seat, row["updates"])
            self.note_milestones()
            moment.row = {
                name: _compact(value) for name, value in row.items() if math.isfinite(value)
            }
            self.history = self.history.with_row(moment.row)
            self._measured_since_saving = run.counters.updates > self._first_update
            self.measuring_seconds = time.perf_counter() - began
            for listener in () if resumed else self.listeners:  # they have had that row
                listener(moment.row)
        return moment.row

    def checkpoint(self) -> Checkpoint:
        return replace(self.run.checkpoint(), history=self.history)

    def save(self, measure: bool = True) -> bool:
        """Hand the run to `keep`, if it has moved on. Says whether any update of it is kept."""
        updates, saved = self.run.counters.updates, self._saved[0]
        self._saved = saved, time.monotonic()  # a failed save waits its turn too
        if self._keep and (updates != saved or self._measured_since_saving):
            if measure and self._measuring.is_quick:
                with suppress(UserCodeError):  # the weights matter more than their figures
                    self.measure()
            self._keep(self.checkpoint())
            self._saved, self._measured_since_saving = (updates, time.monotonic()), False
        return self._keep is not None and updates > 0

    def save_after_interruption(self) -> None:
        """Save as much as possible, although a user's code may never return again."""
        complete = self._last_complete
        if self._keep and complete and complete.counters.updates > self.saved_updates:
            self._keep(complete)
            self._saved = complete.counters.updates, time.monotonic()
        with suppress(ForcedStop):
            self.save(measure=not self.runs_user_code)

    def close(self) -> None:
        self.run.close()


def _compact(value: float) -> float:
    return int(value) if isinstance(value, int) else float(f"{value:.6g}")
