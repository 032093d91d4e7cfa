"""Work that is too slow for the UI thread. Widgets start it with `Panel.in_background`."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from textual.worker import Worker

from tttac.support.progress import tracking_progress
from tttac.ui.interrupting import interrupt_user_code_when

AWAITED = "awaited"
"""The name of a worker that keys wait for, if they are typed while it runs."""
_unfinished: set[Future[Any]] = set()


class Job:
    """Runs `work(job)` on a thread. The work calls `job()` to learn whether it is cancelled.

    It is a daemon thread, because with Textual's thread workers quitting waits for the work.
    """

    def __init__(self, work: Callable[["Job"], object]) -> None:
        self.future: Future[Any] = Future()
        self.future.set_running_or_notify_cancel()
        self.worker: Worker[None] | None = None
        """The Textual worker that waits for the result. Cancelling it cancels the job."""
        self.reports: deque[object] = deque(maxlen=1)
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def __call__(self) -> bool:
        return self.worker is not None and self.worker.is_cancelled

    def report(self, progress: object) -> None:
        """Offer progress to the UI, which shows the newest report several times a second."""
        self.reports.append(progress)

    def _run(self, work: Callable[["Job"], object]) -> None:
        interrupt_user_code_when(self)
        try:
            with tracking_progress(cancelled=self):
                result = work(self)
        except BaseException as error:
            self.future.set_exception(error)
        else:
            self.future.set_result(result)


def finish_before_quitting(future: Future[Any]) -> None:
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)


def wait_for_unfinished(seconds: float) -> None:
    wait(_unfinished.copy(), seconds)
