"""The signals that ask a program to stop, and stopping a user's code that never returns."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

# Windows has no SIGHUP.
STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
GRACE_SECONDS = 2.0
"""How long a user's code has to return, once the program has been asked to stop."""
_MOST_FORCED_STOPS = 4

_may_force_stop = ContextVar("may_force_stop", default=True)


class ForcedStop(BaseException):
    """Raised in code that did not return in time. `except Exception` does not catch it."""


@contextmanager
def no_forced_stop() -> Iterator[None]:
    """For work that must not be cut short, such as writing a file."""
    token = _may_force_stop.set(False)
    try:
        yield
    finally:
        _may_force_stop.reset(token)


@contextmanager
def caught_signals(force: bool = False) -> Iterator[list[int]]:
    """Collects Ctrl+C, SIGTERM and SIGHUP, so that the caller can finish its step and save.

    With `force`, `ForcedStop` is raised in the block each time that the grace period runs out.
    """
    caught: list[int] = []
    deadline = 0.0
    forced_stops = 0

    def handle(number: int, _frame: object) -> None:
        nonlocal deadline, forced_stops
        if not caught:
            caught.append(number)
            deadline = time.monotonic() + GRACE_SECONDS
        elif force and time.monotonic() > deadline and _may_force_stop.get():
            if forced_stops == _MOST_FORCED_STOPS:
                # The code catches every exception, so only ending the process stops it.
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
            forced_stops += 1
            deadline = time.monotonic() + GRACE_SECONDS
            raise ForcedStop

    with ExitStack() as undo:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP.
                previous = signal.signal(number, handle)
                undo.callback(signal.signal, number, previous)
        if force:
            undo.enter_context(_repeating_the_signal(caught))
        yield caught


@contextmanager
def _repeating_the_signal(caught: list[int]) -> Iterator[None]:
    """Only a signal handler can interrupt the main thread, so the signal is sent repeatedly."""
    finished = threading.Event()
    main_thread = threading.get_ident()

    def repeat() -> None:
        while not finished.wait(0.1):
            if not caught:
                continue
            if hasattr(signal, "pthread_kill"):
                signal.pthread_kill(main_thread, caught[0])  # This also ends a sleep or a read.
            else:
                signal.raise_signal(caught[0])

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        with no_forced_stop():
            finished.set()
            thread.join()
