"""Having the terminal to ourselves, and letting go of it whatever happens."""

import asyncio
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from textual.app import App, SuspendNotSupported
from textual.binding import Binding

from tttac.support.signals import STOP_SIGNALS

_STUCK_SECONDS = 0.85


class _Screen(io.TextIOWrapper):
    """One failed write ends Textual's writer thread, and the app then blocks for ever."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()


def _copy_of(descriptor: int) -> _Screen:
    return _Screen(os.fdopen(os.dup(descriptor), "wb"), "utf-8", "replace", line_buffering=True)


@contextmanager
def own_terminal() -> Iterator[None]:
    """Draw on standard output, and keep a user's code and child processes off the screen."""
    nowhere, screen = os.open(os.devnull, os.O_RDWR), _copy_of(1)
    screen.reconfigure(line_buffering=False)
    sys.__stdout__ = sys.__stderr__ = screen  # type: ignore[misc]  # where Textual draws
    sys.stdin, sys.stderr = io.StringIO(), _copy_of(2)
    os.dup2(nowhere, 1)
    if os.isatty(2):
        os.dup2(nowhere, 2)
    try:
        yield
    finally:
        screen.flush()


class TerminalApp(App[None]):
    """Quits in good order on a signal or when its terminal is gone, and suspends on Ctrl+Z."""

    BINDINGS = [
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True, tooltip="Suspend"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._signals: SimpleQueue[int] = SimpleQueue()  # safe in a handler, as an Event is not
        self._signalled, self._kept, self._keeping = False, False, threading.Lock()

    def keep_work(self) -> None:
        """Save whatever quitting would lose. It may be called on any thread."""

    @property
    def status(self) -> int:
        """For the process to exit with."""
        return self.return_code or 0

    def on_mount(self) -> None:
        if not self.is_headless:
            for number in STOP_SIGNALS:
                signal.signal(number, self._note_signal)
            loop = asyncio.get_running_loop()
            threading.Thread(target=self._stand_guard, args=[loop], daemon=True).start()

    def on_unmount(self) -> None:
        self._keep_once()

    def _keep_once(self) -> None:
        with self._keeping:
            if not self._kept:
                self._kept = True
                self.keep_work()

    def _note_signal(self, number: int, frame: object) -> None:
        self._signalled = True
        self._signals.put(number)

    def _stand_guard(self, loop: asyncio.AbstractEventLoop) -> None:
        while not self._signalled and os.isatty(0):
            with suppress(Empty):
                self._signals.get(timeout=0.5)
        with suppress(RuntimeError):  # it has quit already
            loop.call_soon_threadsafe(self._stop)
        # The way out blocks if nothing reads the terminal. Any save is finished first.
        time.sleep(_STUCK_SECONDS)
        self._keep_once()
        time.sleep(_STUCK_SECONDS)
        os._exit(self.status)

    def _stop(self) -> None:
        self._keep_once()
        self.exit()

    def action_suspend_process(self) -> None:
        """Stop the whole job, as a terminal does: the shell may be waiting for a launcher."""
        if sys.platform != "win32":
            with suppress(SuspendNotSupported), self.suspend():
                os.killpg(0, signal.SIGTSTP)
                while not _in_foreground():  # after `bg`, or `kill`
                    if self._signalled:
                        self._keep_once()
                        os._exit(self.status)
                    os.killpg(0, signal.SIGTSTP)


def _in_foreground() -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(0) == os.getpgrp()
    return True
