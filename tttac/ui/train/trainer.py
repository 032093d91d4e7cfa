"""The thread that trains a run. It takes commands from a queue, and posts frozen snapshots.

An update may be slow, and a user's code may never return. So nothing waits long for this thread:
if it does not answer, its last checkpoint is saved, and the user's code is interrupted.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import NamedTuple

from textual.message import Message

from tttac.evaluation.exact.mistakes import find_mistakes
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.storage.autosaves import Autosave
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.history import thinned
from tttac.support.errors import UserError
from tttac.support.progress import tracking_progress
from tttac.training.session import Session
from tttac.ui.interrupting import interrupt_user_code_when
from tttac.ui.preload import preload_torch
from tttac.ui.train.snapshot import BinnedSeries, InspectedUpdate, KeptAgent, RunSnapshot

MAX_KEPT_AGENTS = 80
# These are in seconds.
REPLY_TIMEOUT = 0.4
_SNAPSHOT_INTERVAL = 0.1
_SNAPSHOT_INTERVAL_AT_FULL_SPEED = 0.33  # Drawing competes with training for the GIL.
_CHECKPOINT_INTERVAL_AT_FULL_SPEED = 0.05  # An update that never ends can lose this much training.
_CHEAP_MEASUREMENT = 0.05

_MAX_SHARE_OF_TIME_MEASURING = 0.04


class Notice(NamedTuple):
    """A message that is shown above the run."""

    text: str
    severity: str  # "success", "warning" or "error"


class PreparedRun(NamedTuple):
    session: Session
    notices: list[Notice]


RunFactory = Callable[[Autosave], PreparedRun]
"""Sets up a run that saves to the given file. It is called on the training thread."""


class Activity(NamedTuple):
    """What the training thread is doing now."""

    description: str
    started_at: float
    progress: float | None = None  # from 0 to 1, if it is known


@dataclass
class RunProgressed(Message):
    trainer: "Trainer"
    snapshot: RunSnapshot

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, RunProgressed) and message.trainer is self.trainer


@dataclass
class RunEnded(Message):
    """The run has played the games that it was given, and has paused."""

    trainer: "Trainer"


@dataclass
class RunFailed(Message):
    trainer: "Trainer"
    error: Exception


class Trainer:
    """One run. It starts paused. The run that it `replaces` ends only once this one is set up."""

    def __init__(
        self,
        board: Board,
        run_factory: RunFactory,
        post_message: Callable[[Message], object],
        replaces: "Trainer | None" = None,
        games: float = math.inf,
    ) -> None:
        self.board = board
        self.replaces = replaces
        self.activity: Activity | None = None
        self.notices: list[Notice] = []
        self.save_was_requested = False

        self._post_message = post_message
        self._commands: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._autosave = Autosave()
        self._last_checkpoint: Checkpoint | None = None
        self._first_update = math.inf
        self._setup_ended = threading.Event()
        self._pause_request: threading.Event | None = None  # It is set once the thread has paused.
        self._closed = False

        # Only the training thread changes these.
        self._running = False
        self._pace = math.inf
        self._pause_at_games = games
        self._page = ""
        self._pinned_position: NDArray | None = None
        self._agents: tuple[KeptAgent, ...] = ()
        self._losses = BinnedSeries()
        self._stepped_at = 0.0
        self._checkpointed_at = 0.0
        self._posted_at = 0.0
        self._measured_at = 0.0

        # It is not a Textual worker, because the app would wait for one of those when it quits.
        self._thread = threading.Thread(target=self._work, args=[run_factory], daemon=True)
        if replaces:
            replaces.request_pause()
        self._thread.start()

    @property
    def has_started(self) -> bool:
        return self._last_checkpoint is not None

    # Other threads call these.

    def set_running(self, running: bool, pace: float) -> None:
        """Run at `pace` updates a second, or pause."""

        def command() -> None:
            was_running = self._running
            self._running = running
            self._pace = pace
            if was_running and not running:
                self._publish_and_save()

        self._commands.put(command)

    def step_once(self) -> None:
        def command() -> None:
            self._step()
            self._publish_and_save()

        self._commands.put(command)

    def set_view(self, page: str, pinned_position: NDArray) -> None:
        """Say what is on the screen, so that nothing else is computed."""

        def command() -> None:
            self._page = page
            self._pinned_position = pinned_position
            self._publish()

        self._commands.put(command)

    def checkpoint(self) -> Checkpoint:
        """The run after every command so far. This waits, so the UI thread must not call it."""
        self.save_was_requested = True
        self._setup_ended.wait()
        self._commands.put(self._measure)
        checkpoint = self._wait_for_checkpoint()
        if checkpoint is None:
            raise UserError("the run did not start, so there is nothing to save")
        return checkpoint

    def request_pause(self) -> None:
        """Pause. If a user's code does not return soon, it is interrupted."""
        self.set_running(False, self._pace)
        self._pause_request = threading.Event()
        self._commands.put(self._pause_request.set)

    def _should_interrupt(self) -> bool:
        request = self._pause_request
        return self._closed or (request is not None and not request.is_set())

    def close(self) -> None:
        """Save and stop. If the save fails, the run is only paused."""
        if replaced := self.replaces:
            replaced.close()
        self.request_pause()
        if self.has_started and not self._closed:
            checkpoint = self._wait_for_checkpoint()
            if checkpoint and checkpoint.counters.updates > self._first_update:
                self._autosave.save(checkpoint)
        self.stop()

    def stop(self) -> None:
        """End this run's thread, and that of the run which it replaces, without saving."""
        if replaced := self.replaces:
            replaced.stop()
        was_idle = self.activity is None
        self._closed = True
        self._autosave.release()
        self._commands.put(_do_nothing)  # This wakes the thread.
        if was_idle:
            self._thread.join(REPLY_TIMEOUT)  # Its worker processes need this time to end.

    def _wait_for_checkpoint(self) -> Checkpoint | None:
        """A new checkpoint, or the last one if the thread does not answer in time."""
        answered = threading.Event()
        self._commands.put(self._take_checkpoint)
        self._commands.put(answered.set)
        answered.wait(REPLY_TIMEOUT)
        return self._last_checkpoint

    # The training thread runs the rest.

    def _work(self, run_factory: RunFactory) -> None:
        interrupt_user_code_when(self._should_interrupt)
        try:
            with self._doing("setting up"):
                preload_torch()
                self._set_up(run_factory)
        except (Exception, SystemExit) as error:
            self._autosave.release()
            self._report_failure(error)
            return
        finally:
            self._setup_ended.set()
        self._commands.put(self._publish_and_save)
        while not self._closed:
            try:
                self._run_command_or_update()
            except (Exception, SystemExit) as error:
                self._report_failure(error)
        self._session.close()
        self._autosave.release()

    def _report_failure(self, error: Exception | SystemExit) -> None:
        self._running = False
        if isinstance(error, SystemExit):  # It came from a user's code that torch calls: a hook.
            error = UserError("your code was stopped before it had finished")
        if not self._closed:
            self._post_message(RunFailed(self, error))

    def _set_up(self, run_factory: RunFactory) -> None:
        self._session, self.notices = run_factory(self._autosave)
        try:
            self._session.measure()
            if self.replaces:
                self.replaces.close()
        except BaseException:
            self._session.close()
            raise
        self.replaces = None
        self._keep_agent()
        self._first_update = self._take_checkpoint().counters.updates

    @contextmanager
    def _doing(self, description: str) -> Iterator[None]:
        activity = Activity(description, time.monotonic())
        self.activity = activity

        def report(progress: float) -> None:
            self.activity = activity._replace(progress=progress)

        try:
            with tracking_progress(report, cancelled=lambda: self._closed):
                yield
        finally:
            self.activity = None

    def _run_command_or_update(self) -> None:
        """Wait for a command until the next update is due."""
        due_at = self._stepped_at + 1 / self._pace
        timeout = max(due_at - time.monotonic(), 0) if self._running else None
        try:
            command = self._commands.get(timeout=timeout)
        except Empty:
            self._make_due_update(due_at)
        else:
            command()

    def _make_due_update(self, due_at: float) -> None:
        # A wait lasts longer than it was asked to. Counting from `due_at` keeps a fast pace exact.
        self._stepped_at = max(due_at, time.monotonic() - 0.02)
        self._step()
        if self._session.run.counters.games >= self._pause_at_games:
            self._pause_at_games = math.inf
            self._running = False
            self._publish_and_save()
            self._post_message(RunEnded(self))
            return
        at_full_speed = math.isinf(self._pace)
        interval = _SNAPSHOT_INTERVAL_AT_FULL_SPEED if at_full_speed else _SNAPSHOT_INTERVAL
        if time.monotonic() - self._posted_at > interval:
            self._publish()

    def _step(self) -> None:
        since_checkpoint = time.monotonic() - self._checkpointed_at
        if math.isfinite(self._pace) or since_checkpoint > _CHECKPOINT_INTERVAL_AT_FULL_SPEED:
            self._take_checkpoint()
        with self._doing(f"making update {self._session.run.counters.updates + 1:,}"):
            self._session.step()
        run = self._session.run
        metrics = run.metrics  # A user's own loop reports only its whole loss.
        self._losses.add(metrics.get("critic_loss", metrics["loss"]))
        updates = run.counters.updates
        if updates - self._agents[-1].updates >= max(updates // 8, 1):
            self._keep_agent()

    def _keep_agent(self) -> None:
        updates = self._session.run.counters.updates
        if not self._agents or self._agents[-1].updates != updates:
            agents = (*self._agents, KeptAgent(updates, self._session.moment.player))
            self._agents = thinned(agents, [agent.updates for agent in agents], MAX_KEPT_AGENTS)

    def _take_checkpoint(self) -> Checkpoint:
        self._last_checkpoint = self._session.checkpoint()
        self._checkpointed_at = time.monotonic()
        return self._last_checkpoint

    def _measure(self) -> None:
        self._take_checkpoint()  # This comes first, because measuring may outlast REPLY_TIMEOUT.
        with self._doing("measuring its strength"):
            self._session.measure()
        self._measured_at = time.monotonic()

    def _can_afford_to_measure(self, is_paused: bool) -> bool:
        cost = self._session.measuring_seconds
        if cost < _CHEAP_MEASUREMENT and (is_paused or self._pace <= 50):
            return True
        return cost < (time.monotonic() - self._measured_at) * _MAX_SHARE_OF_TIME_MEASURING

    def _publish_and_save(self) -> None:
        self._publish(is_paused=True)
        self._session.save()

    def _publish(self, is_paused: bool = False) -> None:
        session = self._session
        if self._can_afford_to_measure(is_paused):
            self._measure()
        self._keep_agent()
        checkpoint = self._take_checkpoint()
        inspected = None
        mistakes = None
        if self._page == "update":
            with self._doing("inspecting the update"):
                if move := session.run.example(self._pinned_position):
                    inspected = InspectedUpdate.of(move, session.moment.player)
        elif self._page == "mistakes":
            with self._doing("finding the mistakes"):
                mistakes = find_mistakes(session.moment.player)
        snapshot = RunSnapshot(
            checkpoint,
            session.run.device,
            session.opponent,
            self._agents,
            self._losses.means,
            inspected,
            mistakes,
        )
        self._posted_at = time.monotonic()
        self._post_message(RunProgressed(self, snapshot))


def _do_nothing() -> None:
    pass
