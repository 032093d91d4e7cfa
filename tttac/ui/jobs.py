"""Work that is too slow for the UI thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class Job:
    """What background work holds: `job()` says whether it has been cancelled."""

    def __init__(self, on_progress: Callable[[Any], object]) -> None:
        self._cancelled = threading.Event()
        self._on_progress = on_progress
        self._loop = asyncio.get_running_loop()
        self._unshown: dict[str, object] = {}

    def __call__(self) -> bool:
        return self._cancelled.is_set()

    def report(self, progress: object) -> None:
        """Send progress to the UI. A newer report replaces one that it has not shown yet."""
        self._unshown["progress"] = progress
        with suppress(RuntimeError):  # the app has closed
            self._loop.call_soon_threadsafe(self._show)

    def _show(self) -> None:
        if self._unshown and not self():
            self._on_progress(self._unshown.pop("progress"))

    async def run(self, work: Callable[["Job"], T]) -> T:
        """Await `work(job)` on a daemon thread, because Textual's own are waited for at exit."""
        outcome: Future[T] = Future()

        def attempt() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(work(self))
                except BaseException as error:
                    outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            self._cancelled.set()
            raise
