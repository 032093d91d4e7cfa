"""What any part of the app can do: show a message, open a dialog, and work in the background."""

import asyncio
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from textual.screen import Screen
from textual.widget import Widget

from tttac.support.errors import UserError
from tttac.ui.guard import show_error, shown_errors
from tttac.ui.jobs import AWAITED, Job, finish_before_quitting

T = TypeVar("T")
_PROGRESS_SECONDS = 0.04


class Panel(Widget):
    def tell(self, message: str) -> None:
        self.notify(message, markup=False, timeout=3)

    def ask(self, dialog: Screen[Any], then: Callable[[Any], object]) -> None:
        """Open a dialog, and call `then` with its answer unless it is cancelled."""

        def answered(answer: object) -> None:
            if answer is not None:
                with shown_errors(self):
                    then(answer)

        self.app.push_screen(dialog, answered)

    def in_background(
        self,
        group: str,
        work: Callable[[Job], T],
        then: Callable[[T], object],
        progress: Callable[[Any], object] | None = None,
        failed: Callable[[UserError], object] | None = None,
        *,
        awaited: bool = False,
        patience: float = 0,
    ) -> None:
        """Run `work(job)` on a thread, and cancel this widget's earlier job of the same group.

        The callbacks run on the UI thread, and never after the job has been cancelled.

        Args:
            then: gets the result.
            progress: gets what the work passes to `job.report`.
            failed: gets a UserError. By default the error is shown as a notification.
            awaited: keys that are typed meanwhile wait for the job, and so, briefly, does quitting.
            patience: seconds to wait here, so that a quick result is in the very next frame.
        """

        def finish() -> None:
            error = job.future.exception()
            if isinstance(error, UserError):
                self._call_back(failed or partial(show_error, self), error)
            else:
                self._call_back(then, job.future.result())

        def show_progress() -> None:
            if progress and job.reports and not job() and not job.future.done():
                self._call_back(progress, job.reports.pop())

        async def wait_for_job() -> None:
            timer = self.set_interval(_PROGRESS_SECONDS, show_progress) if progress else None
            try:
                with suppress(UserError):
                    await asyncio.wrap_future(job.future)
            finally:
                if timer:
                    timer.stop()
            finish()

        self.cancel_job(group)
        job = Job(work)
        if patience and wait([job.future], patience).done:
            finish()
            return
        job.worker = self.run_worker(wait_for_job, AWAITED if awaited else group, group)
        if awaited:
            finish_before_quitting(job.future)

    def _call_back(self, callback: Callable[[Any], object], value: object) -> None:
        if self.app.is_running and self.is_attached:
            with shown_errors(self):
                callback(value)

    def is_busy(self, group: str) -> bool:
        for worker in self.workers:
            is_ours = worker.node is self and worker.group == group
            if is_ours and not worker.is_cancelled and not worker.is_finished:
                return True
        return False

    def cancel_job(self, group: str) -> None:
        self.workers.cancel_group(self, group)
