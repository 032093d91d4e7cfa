"""Work that is too slow for the UI thread."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from textual.worker import Worker

from tttac.watching import watching

AWAITED = "awaited"
"""The name of a worker whose job the keys typed meanwhile wait for."""
_GRACE_SECONDS = 0.3
_unfinished: set[Future[Any]] = set()


class Job:
    """`work(job)` on a daemon thread, because Textual's own threads are waited for at exit.

    The work calls `job()` to learn whether it has been cancelled; analysis does so by itself.
    """

    def __init__(
        self, work: Callable[["Job"], object], on_progress: Callable[[Any], object]
    ) -> None:
        self.outcome: Future[Any] = Future()
        self.outcome.set_running_or_notify_cancel()
        self.worker: Worker[None] | None = None
        self._on_progress = on_progress
        self._loop = asyncio.get_running_loop()
        self._unshown: dict[str, object] = {}
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    def __call__(self) -> bool:
        return self.worker is not None and self.worker.is_cancelled

    def report(self, progress: object) -> None:
        """Send progress to the UI. A newer report replaces one that it has not shown yet."""
        self._unshown["progress"] = progress
        with suppress(RuntimeError):  # the app has closed
            self._loop.call_soon_threadsafe(self._show)

    def _show(self) -> None:
        if self._unshown and self.worker and not (self.worker.is_finished or self()):
            self._on_progress(self._unshown.pop("progress"))

    def _run(self, work: Callable[["Job"], object]) -> None:
        try:
            with watching(cancelled=self):
                result = work(self)
        except BaseException as error:
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(result)

    def stop_user_code_soon(self) -> None:
        """A user's code never asks whether it is cancelled, and may loop for ever."""
        if not self.outcome.done():
            self._loop.call_later(_GRACE_SECONDS, self._interrupt)

    def _interrupt(self) -> None:
        interrupt_user_code(self._thread)
        self.stop_user_code_soon()


def interrupt_user_code(thread: threading.Thread) -> None:
    """Raise SystemExit in a thread if it is on a line of a user's file just now.

    Never elsewhere: a library that is interrupted may be left half imported.
    """
    frame = sys._current_frames().get(thread.ident or 0)
    if frame and str(frame.f_globals.get("__name__")).startswith("tttac_user_"):
        import ctypes

        target, error = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(target, error)


def finish_before_quitting(outcome: Future[Any]) -> None:
    _unfinished.add(outcome)
    outcome.add_done_callback(_unfinished.discard)


def wait_for_unfinished(seconds: float) -> None:
    wait(_unfinished.copy(), seconds)
