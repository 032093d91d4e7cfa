"""Work that is too slow for the UI thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from textual.worker import Worker

from tttac.support.progress import tracking_progress
from tttac.ui.interrupting import interrupt_user_code_when

AWAITED = "awaited"
"""The name of a worker whose job the keys typed meanwhile wait for."""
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
        threading.Thread(target=self._run, args=[work], daemon=True).start()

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
        interrupt_user_code_when(self)
        try:
            with tracking_progress(cancelled=self):
                result = work(self)
        except BaseException as error:
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(result)


def finish_before_quitting(outcome: Future[Any]) -> None:
    _unfinished.add(outcome)
    outcome.add_done_callback(_unfinished.discard)


def wait_for_unfinished(seconds: float) -> None:
    wait(_unfinished.copy(), seconds)
