"""A session: a run, with its measurements, its milestones and its saving."""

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
from tttac.storage.history import TOTALS, Milestone
from tttac.support.errors import UserCodeError, UserError
from tttac.support.signals import ForcedStop
from tttac.training.devices import choose_device
from tttac.training.measurements import Measurement, measurement_on
from tttac.training.opponent import with_opponent

SAVE_EVERY = 2.0  # seconds
MOST_FAILED_SAVES = 3  # This many failures in a row end the run.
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
    """Measuring and saving never change what the run learns.

    `keep` is called with each checkpoint that should be saved.
    """

    def __init__(
        self,
        start: Checkpoint,
        device: str = "auto",
        keep: Callable[[Checkpoint], object] | None = None,
    ) -> None:
        start, self.opponent = with_opponent(start)
        from tttac.training.run import Run  # This imports torch, which is slow.

        self.run = Run(start, choose_device(device, lambda _device: start), self.opponent)
        self.history = start.history
        self.listeners: list[Listener] = []  # Each is called with every new row of the history.
        self.moment = AgentAtUpdate(self.run.player)
        self.measuring_seconds = 0.0  # the duration of the last measurement
        self._measurement_class = measurement_on(start.settings.board)
        self._changes = start.changes
        self._first_update = start.counters.updates

        self._keep = keep
        self._updates_at_last_save = start.counters.updates
        self._time_of_last_save = time.monotonic()
        self._measured_since_saving = False
        self._failed_saves = 0
        self._last_complete: Checkpoint | None = None

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def updates_between_measurements(self) -> int:
        return self._measurement_class.updates_between(self.settings)

    @property
    def saved_updates(self) -> int:
        return self._updates_at_last_save if self._keep else 0

    @property
    def runs_user_code(self) -> bool:
        return self.settings.code is not None or isinstance(self.opponent, FunctionPlayer)

    def step(self) -> None:
        self._repeat_changes()
        self.moment = AgentAtUpdate(self.run.player)
        self.run.step()
        updates = self.run.counters.updates
        if self._is_time_to_check_goals(updates):
            self.note_milestones()
            if self._keep and self.settings.own_model and self.settings.tabulated:
                # Saving calls the Model for its table, and by then it may have stopped answering.
                self._last_complete = self.checkpoint().complete()
        since_last_row = updates - self.history.latest.get("updates", 0)
        if since_last_row >= max(self.updates_between_measurements, updates // 8):
            self.measure()
        if time.monotonic() - self._time_of_last_save > SAVE_EVERY:
            self._save_periodically()

    def _save_periodically(self) -> None:
        """A save may fail because another program has the file open, so it is tried again later."""
        try:
            self.save()
            self._failed_saves = 0
        except UserError:
            self._failed_saves += 1
            if self._failed_saves >= MOST_FAILED_SAVES:
                raise

    def _repeat_changes(self) -> None:
        """A repeated run changes its settings at the updates where the original run did."""
        settings = self.settings
        for change in self._changes:
            if change.updates == self.run.counters.updates:
                settings = change.applied(settings)
        if settings != self.settings:
            from tttac.training.run import Run

            start = replace(self.run.checkpoint(), settings=settings)
            self.run.close()
            self.run = Run(start, self.run.device, self.opponent)

    def _is_time_to_check_goals(self, updates: int) -> bool:
        """Goals are checked until all are reached, and less often as the run gets longer."""
        if all(goal in self.history.milestones for goal in self._measurement_class.goals):
            return False
        interval = self.updates_between_measurements
        interval *= 1 + updates // (100 * interval)
        return updates % interval == 0

    def note_milestones(self) -> str | None:
        """Record the goal that the agent has reached and every lower one, and return it."""
        reached = self.moment.reached
        if reached:
            counters = self.run.counters
            milestone = Milestone(counters.updates, counters.games, counters.seconds)
            for goal in GOALS[: GOALS.index(reached) + 1]:
                self.history = self.history.with_milestone(goal, milestone)
        return reached

    def measure(self) -> dict[str, float]:
        """Measure the agent as it is now, and add the row to the history."""
        moment = self.moment
        if moment.row is not None:
            return moment.row
        began = time.perf_counter()
        updates = self.run.counters.updates
        # The first row of a resumed run repeats its last saved row, which the logs already have.
        is_new_row = self.history.latest.get("updates") != updates

        row = {name: getattr(self.run.counters, name) for name in TOTALS}
        row |= self.run.metrics
        row |= self.run.diagnostics(moment.player)
        row |= moment.measurement.figures(self.opponent, self.settings.seat, seed=updates)
        self.note_milestones()
        moment.row = {name: _rounded(value) for name, value in row.items() if math.isfinite(value)}
        self.history = self.history.with_row(moment.row)
        self._measured_since_saving = updates > self._first_update
        self.measuring_seconds = time.perf_counter() - began

        if is_new_row:
            for listener in self.listeners:
                listener(moment.row)
        return moment.row

    def checkpoint(self) -> Checkpoint:
        return replace(self.run.checkpoint(), history=self.history)

    def save(self, measure: bool = True) -> bool:
        """Save the run if it has changed. Returns whether any update of it is saved."""
        self._time_of_last_save = time.monotonic()  # A failed save is not retried at once either.
        if self._keep is None:
            return False
        updates = self.run.counters.updates
        if updates != self._updates_at_last_save or self._measured_since_saving:
            if measure and self._measurement_class.is_quick:
                with suppress(UserCodeError):  # The weights are saved even if measuring fails.
                    self.measure()
            self._write(self.checkpoint())
            self._measured_since_saving = False
        return updates > 0

    def _write(self, checkpoint: Checkpoint) -> None:
        assert self._keep is not None
        self._keep(checkpoint)
        self._updates_at_last_save = checkpoint.counters.updates
        self._time_of_last_save = time.monotonic()

    def save_after_interruption(self) -> None:
        """Save as much as possible, although a user's code may never return again."""
        complete = self._last_complete
        if self._keep and complete and complete.counters.updates > self.saved_updates:
            self._write(complete)
        with suppress(ForcedStop):
            self.save(measure=not self.runs_user_code)

    def close(self) -> None:
        self.run.close()


def _rounded(value: float) -> float:
    """Six digits keep the history small. A boolean becomes 0 or 1."""
    return int(value) if isinstance(value, int) else float(f"{value:.6g}")
