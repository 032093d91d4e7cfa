"""The training thread. It owns the run, takes orders from a queue, and posts frozen snapshots."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import NamedTuple

from textual.message import Message

from tttac.agent.player import NetworkPlayer, Player
from tttac.analysis.mistakes import Mistake, find_mistakes
from tttac.api.devices import new_run
from tttac.api.session import Session
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.learning.checkpoint import Checkpoint, Counters
from tttac.learning.history import History, thinned
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition
from tttac.profiles.autosaves import Autosave

MOST_FRAMES = 80
_SNAPSHOT_EVERY = 0.1  # seconds
_FLAT_OUT_EVERY = 0.33  # drawing competes with learning for the interpreter
_MEASURING_SHARE = 0.04  # of the time, at most


class Frame(NamedTuple):
    """The agent at one moment of the run."""

    updates: int
    player: NetworkPlayer


@dataclass(frozen=True)
class Snapshot:
    run: int  # changes when another run takes over
    settings: Settings
    counters: Counters
    history: History
    device: str
    opponent: Player | None
    frames: tuple[Frame, ...]  # the last one is now
    losses: tuple[float, ...]
    games_per_second: float  # of learning time
    transition: Transition | None
    mistakes: list[Mistake] | None


class Progressed(Message):
    """A newer snapshot is in `Trainer.snapshot`."""


@dataclass
class Failed(Message):
    error: Exception


class Trainer:
    """Other threads only give orders, and read `snapshot`."""

    def __init__(self, device: str, post: Callable[[Message], object]) -> None:
        self._device, self._post = device, post
        self._orders: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._session: Session | None = None
        self._autosave = Autosave()
        self._runs = 0
        self._frames: tuple[Frame, ...] = ()
        self._losses: deque[float] = deque(maxlen=200)
        self._running, self._pace, self._closing = False, math.inf, False
        self._stepped = self._posted = self._measured = 0.0
        self.snapshot: Snapshot | None = None
        self.wanted: Host | None = None  # the position that the inspector would like to see
        self.detail = ""  # the pane in view; the others' contents are not computed
        self.unsaved: UserError | None = None
        self._thread = threading.Thread(target=self._work, name="trainer", daemon=True)
        self._thread.start()

    # Orders

    def open(self, board: Board) -> None:
        """Continue the latest autosave on this board, or begin a default run."""

        def order() -> None:
            if not (self._session and self._session.settings.board == board):
                autosave = Autosave()
                start, device = autosave.take_latest(board), self._device
                if start is None:
                    start, device = new_run({"board": board}, device)
                self._replace(start, autosave, device)

        self._orders.put(order)

    def begin(self, start: Checkpoint) -> None:
        """Train this instead. The run it replaces stays among the autosaves."""
        self._orders.put(lambda: self._replace(start, Autosave(), self._device))

    def drive(self, running: bool, pace: float) -> None:
        """Run at `pace` updates a second, or pause."""

        def order() -> None:
            stopping, self._running, self._pace = self._running and not running, running, pace
            if stopping and self._session:
                self._session.save()
                self._publish(settled=True)

        self._orders.put(order)

    def step_once(self) -> None:
        def order() -> None:
            if self._session:
                self._step(self._session)
                self._session.save()
                self._publish(settled=True)

        self._orders.put(order)

    def refresh(self) -> None:
        self._orders.put(self._publish)

    def checkpoint(self) -> Future[Checkpoint]:
        """The whole run as it is now, freshly measured."""
        future: Future[Checkpoint] = Future()

        def order() -> None:
            assert self._session is not None
            try:
                self._session.measure()
                future.set_result(self._session.checkpoint())
            except Exception as error:  # whoever waits for it must not wait for ever
                future.set_exception(error)

        self._orders.put(order)
        return future

    def close(self, wait: float = 1.5) -> None:
        """Save and stop. A run that is still being set up has nothing to lose."""
        self._closing = True
        self._orders.put(bool)  # wakes the thread
        if self._session:
            self._thread.join(wait)

    # The thread

    def _work(self) -> None:
        while not self._closing:
            try:
                self._turn()
            except Exception as error:
                self._running = False
                self._post(Failed(error))
        try:
            self._end_session()
        except UserError as error:
            self.unsaved = error
            if self._session:
                self._session.close()

    def _turn(self) -> None:
        session = self._session if self._running else None
        wait = max(self._stepped + 1 / self._pace - time.monotonic(), 0) if session else None
        with suppress(Empty):
            self._orders.get(timeout=wait)()
            return
        assert session is not None
        # Sleeps overshoot, so a fast pace is kept by the timetable and not by the last step.
        self._stepped = max(self._stepped + 1 / self._pace, time.monotonic() - 0.02)
        self._step(session)
        every = _FLAT_OUT_EVERY if math.isinf(self._pace) else _SNAPSHOT_EVERY
        if time.monotonic() - self._posted > every:
            self._publish()

    def _step(self, session: Session) -> None:
        session.step()
        self._losses.append(session.run.metrics["loss"])
        updates = session.run.counters.updates
        if updates - self._frames[-1].updates >= max(updates // 8, 1):
            self._keep_frame(session)

    def _keep_frame(self, session: Session) -> None:
        if not self._frames or self._frames[-1].updates != session.run.counters.updates:
            frames = (*self._frames, Frame(session.run.counters.updates, session.moment.player))
            self._frames = thinned(frames, [frame.updates for frame in frames], MOST_FRAMES)

    def _end_session(self) -> None:
        if self._session:
            self._session.save()
            self._session.close()
            self._autosave.release()
        self._session = None

    def _replace(self, start: Checkpoint, autosave: Autosave, device: str) -> None:
        try:
            if self._session:
                self._session.save()
            session = Session(start, device, autosave.save)
        except UserError:
            autosave.release()
            raise
        self._end_session()
        self._session, self._autosave, self._frames = session, autosave, ()
        self._losses.clear()
        self._runs += 1
        self._stepped, self._running = time.monotonic(), False  # until the tab sets its pace
        self._publish(settled=True)

    def _publish(self, settled: bool = False) -> None:
        if not (session := self._session):
            return
        run, now = session.run, time.monotonic()
        cheap = session.measuring_seconds < (0.05 if settled or self._pace <= 50 else 0)
        if cheap or (now - self._measured) * _MEASURING_SHARE > session.measuring_seconds:
            session.measure()
            self._measured = time.monotonic()
        self._keep_frame(session)
        self.snapshot = Snapshot(
            self._runs,
            run.settings,
            run.counters,
            session.history,
            run.device,
            session.opponent,
            self._frames,
            tuple(self._losses),
            run.counters.games / max(run.counters.seconds, 1e-9),
            run.example(self.wanted) if self.detail == "update" else None,
            find_mistakes(session.moment.player) if self.detail == "mistakes" else None,
        )
        self._posted = time.monotonic()
        self._post(Progressed())
