"""A run's own thread. It takes orders from a queue, and posts frozen snapshots.

An update may take long or, in a user's code, never end. So nobody waits for this thread: a run
that does not answer is saved as it last stood, and a user's code in it is interrupted.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
from tttac.ui.train.snapshot import Example, Frame, Outline, Snapshot

MOST_FRAMES = 80
PATIENCE = 0.4  # seconds that the thread has to answer, before its last checkpoint stands in
_SNAPSHOT_EVERY = 0.1  # seconds
_FLAT_OUT_EVERY = 0.33  # drawing competes with learning for the interpreter
_AT_RISK = 0.05  # seconds of learning flat out that an update which never ends may cost
_MEASURING_SHARE = 0.04  # of the time, at most


class Remark(NamedTuple):
    text: str
    tone: str  # "success", "warning" or "error"


class Opening(NamedTuple):
    session: Session
    remarks: list[Remark]


RunFactory = Callable[[Autosave], Opening]
"""Sets up a run that saves to the given file. It is called on the run's thread."""


class Activity(NamedTuple):
    words: str
    since: float
    share: float | None = None  # of the work that is done, where that is known


@dataclass
class Progressed(Message):
    trainer: "Trainer"
    snapshot: Snapshot

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Progressed) and message.trainer is self.trainer


@dataclass
class Failed(Message):
    trainer: "Trainer"
    error: Exception


class Trainer:
    """One run. It begins paused, and the run it `replaces` ends only once it has begun."""

    def __init__(
        self,
        board: Board,
        beginning: RunFactory,
        post: Callable[[Message], object],
        replaces: "Trainer | None" = None,
    ) -> None:
        self.board, self.replaces, self._post = board, replaces, post
        self.activity: Activity | None = None
        self.remarks: list[Remark] = []
        self.is_awaited = False  # by someone who wants to save it
        self._orders: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._autosave = Autosave()
        self._latest: Checkpoint | None = None
        self._first_update = math.inf
        self._set_up, self._closed = threading.Event(), False
        self._pause_request: threading.Event | None = None  # is set once the thread has paused
        self._frames: tuple[Frame, ...] = ()
        self._losses = Outline()
        self._running, self._pace = False, math.inf
        self._detail = ""
        self._pinned: NDArray | None = None
        self._stepped = self._remembered = self._posted = self._measured = 0.0
        self._thread = threading.Thread(target=self._work, args=[beginning], daemon=True)
        if replaces:
            replaces.give_way()
        self._thread.start()

    @property
    def has_begun(self) -> bool:
        return self._latest is not None

    # For other threads

    def drive(self, running: bool, pace: float) -> None:
        """Run at `pace` updates a second, or pause."""

        def order() -> None:
            stopping, self._running, self._pace = self._running and not running, running, pace
            if stopping:
                self._settle()

        self._orders.put(order)

    def step_once(self) -> None:
        def order() -> None:
            self._step()
            self._settle()

        self._orders.put(order)

    def watch(self, detail: str, pinned: NDArray) -> None:
        """Say what is in view. Nothing else is computed."""

        def order() -> None:
            self._detail, self._pinned = detail, pinned
            self._publish()

        self._orders.put(order)

    def checkpoint(self) -> Checkpoint:
        """The run after every order so far, freshly measured. It waits: not for the UI thread."""
        self.is_awaited = True
        self._set_up.wait()
        self._orders.put(self._measure)
        if not (latest := self._caught_up()):
            raise UserError("the run did not start, so there is nothing to save")
        return latest

    def give_way(self) -> None:
        """Pause. A user's code that is still not done in a moment is interrupted."""
        self.drive(False, self._pace)
        self._pause_request = threading.Event()
        self._orders.put(self._pause_request.set)

    def _is_asked_to_stop(self) -> bool:
        request = self._pause_request
        return self._closed or (request is not None and not request.is_set())

    def close(self) -> None:
        """Save and stop. If the save fails, the run is only paused."""
        if replaced := self.replaces:
            replaced.close()
        self.give_way()
        latest = self._caught_up() if self.has_begun and not self._closed else None
        if latest and latest.counters.updates > self._first_update:
            self._autosave.save(latest)
        self.stop()

    def stop(self) -> None:
        """End this run's thread, and that of the run it replaces, without saving."""
        if replaced := self.replaces:
            replaced.stop()
        was_idle = self.activity is None
        self._closed = True
        self._autosave.release()
        self._orders.put(lambda: None)  # wakes the thread
        if was_idle:
            self._thread.join(PATIENCE)  # for any worker processes to end

    def _caught_up(self) -> Checkpoint | None:
        served = threading.Event()
        self._orders.put(self._remember)
        self._orders.put(served.set)
        served.wait(PATIENCE)
        return self._latest

    # On its own thread

    def _work(self, beginning: RunFactory) -> None:
        interrupt_user_code_when(self._is_asked_to_stop)
        try:
            with self._busy("setting up"):
                preload_torch()
                self._begin(beginning)
        except (Exception, SystemExit) as error:
            self._autosave.release()
            self._fail(error)
            return
        finally:
            self._set_up.set()
        self._orders.put(self._settle)
        while not self._closed:
            try:
                self._turn()
            except (Exception, SystemExit) as error:
                self._fail(error)
        self._session.close()
        self._autosave.release()

    def _fail(self, error: Exception | SystemExit) -> None:
        self._running = False
        if isinstance(error, SystemExit):  # from a user's code that torch calls, such as a hook
            error = UserError("your code was stopped before it had finished")
        if not self._closed:
            self._post(Failed(self, error))

    def _begin(self, beginning: RunFactory) -> None:
        session, self.remarks = beginning(self._autosave)
        self._session = session
        try:
            session.measure()
            if self.replaces:
                self.replaces.close()
        except BaseException:
            session.close()
            raise
        self.replaces = None
        self._keep_frame()
        self._first_update = self._remember().counters.updates

    @contextmanager
    def _busy(self, words: str) -> Iterator[None]:
        self.activity = activity = Activity(words, time.monotonic())

        def advanced(share: float) -> None:
            self.activity = activity._replace(share=share)

        try:
            with tracking_progress(advanced, cancelled=lambda: self._closed):
                yield
        finally:
            self.activity = None

    def _turn(self) -> None:
        due = self._stepped + 1 / self._pace - time.monotonic()
        with suppress(Empty):
            self._orders.get(timeout=max(due, 0) if self._running else None)()
            return
        # Sleeps overshoot, so a fast pace is kept by the timetable and not by the last step.
        self._stepped = max(self._stepped + 1 / self._pace, time.monotonic() - 0.02)
        self._step()
        every = _FLAT_OUT_EVERY if math.isinf(self._pace) else _SNAPSHOT_EVERY
        if time.monotonic() - self._posted > every:
            self._publish()

    def _step(self) -> None:
        if math.isfinite(self._pace) or time.monotonic() - self._remembered > _AT_RISK:
            self._remember()
        with self._busy(f"making update {self._session.run.counters.updates + 1:,}"):
            self._session.step()
        run = self._session.run
        metrics = run.metrics  # A user's own loop reports only its whole loss.
        self._losses.add(metrics.get("critic_loss", metrics["loss"]))
        updates = run.counters.updates
        if updates - self._frames[-1].updates >= max(updates // 8, 1):
            self._keep_frame()

    def _keep_frame(self) -> None:
        updates = self._session.run.counters.updates
        if not self._frames or self._frames[-1].updates != updates:
            frames = (*self._frames, Frame(updates, self._session.moment.player))
            self._frames = thinned(frames, [frame.updates for frame in frames], MOST_FRAMES)

    def _remember(self) -> Checkpoint:
        self._latest, self._remembered = self._session.checkpoint(), time.monotonic()
        return self._latest

    def _measure(self) -> None:
        self._remember()  # first, because measuring may outlast anyone's patience
        with self._busy("judging it"):
            self._session.measure()
        self._measured = time.monotonic()

    def _settle(self) -> None:
        self._publish(settled=True)
        self._session.save()

    def _publish(self, settled: bool = False) -> None:
        session, cost = self._session, self._session.measuring_seconds
        is_cheap = cost < 0.05 and (settled or self._pace <= 50)
        if is_cheap or (time.monotonic() - self._measured) * _MEASURING_SHARE > cost:
            self._measure()
        self._keep_frame()
        checkpoint, player = self._remember(), session.moment.player
        with self._busy(f"finding the {self._detail}"):
            move = session.run.example(self._pinned) if self._detail == "update" else None
            snapshot = Snapshot(
                checkpoint,
                session.run.device,
                session.opponent,
                self._frames,
                self._losses.means,
                Example.of(move, player) if move else None,
                find_mistakes(player) if self._detail == "mistakes" else None,
            )
        self._posted = time.monotonic()
        self._post(Progressed(self, snapshot))
