"""What any part of the app can do: tell, ask, and work in the background."""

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


class Panel(Widget):
    def tell(self, message: str) -> None:
        self.notify(message, markup=False, timeout=3)

    def ask(self, dialog: Screen[Any], then: Callable[[Any], object]) -> None:
        """Open a dialog, and act on its answer unless it is cancelled."""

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
        """Run `work(job)` on a thread, in place of the group's last work.

        The other three are called on the UI thread, and never once it is cancelled: `then` with
        its result, `progress` with what it gives `job.report`, and `failed` with a UserError,
        which is otherwise shown. Keys typed meanwhile wait for `awaited` work, and so, briefly,
        does quitting. Work that ends within `patience` seconds is used before this returns, and
        so is in the very next frame.
        """

        def deliver(callback: Callable[[Any], object] | None, value: object) -> None:
            if callback and self.app.is_running and self.is_attached:
                with shown_errors(self):
                    callback(value)

        def finish() -> None:
            if isinstance(error := job.outcome.exception(), UserError):
                deliver(failed or partial(show_error, self), error)
            else:
                deliver(then, job.outcome.result())

        async def supervise() -> None:
            with suppress(UserError):
                await asyncio.wrap_future(job.outcome)
            finish()

        self.cancel_job(group)
        job = Job(work, partial(deliver, progress))
        if patience and wait([job.outcome], patience).done:
            finish()
            return
        job.worker = self.run_worker(supervise, AWAITED if awaited else group, group)
        if awaited:
            finish_before_quitting(job.outcome)

    def is_busy(self, group: str) -> bool:
        mine = [job for job in self.workers if (job.node, job.group) == (self, group)]
        return not all(job.is_cancelled or job.is_finished for job in mine)

    def cancel_job(self, group: str) -> None:
        self.workers.cancel_group(self, group)
