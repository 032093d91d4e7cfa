"""What any part of the app can do: show a message, open a dialog, and work in the background."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from textual.dom import DOMNode
from textual.screen import Screen
from textual.widget import Widget

from tttac.support.errors import UserError
from tttac.ui.jobs import AWAITED, Job, finish_before_quitting

Request = TypeVar("Request")
Result = TypeVar("Result")
_PROGRESS_SECONDS = 0.04


def sentence(error: UserError) -> str:
    """The message with a capital letter, unless it begins with a name such as that of a file."""
    message = str(error)
    first_word = message.partition(" ")[0]
    if first_word.isalpha():
        return message[0].upper() + message[1:]
    return message


def show_error(node: DOMNode, error: UserError) -> None:
    node.app.notify(sentence(error), severity="error", markup=False)


@contextmanager
def shown_errors(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        show_error(node, error)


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
        work: Callable[[Job], Result],
        then: Callable[[Result], object],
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


@dataclass
class Follower(Generic[Request, Result]):
    """Runs one job at a time. When it ends, the newest request runs, and older ones are dropped.

    If each request cancelled the job before it, a steady stream of them would never get an answer.
    """

    panel: Panel
    work: Callable[[Request], Result]
    then: Callable[[Request, Result | UserError], object]
    _newest: Request | None = None
    _busy: bool = False

    def ask(self, request: Request) -> None:
        self._newest = request
        if self._busy:
            return
        self._busy = True

        def finish(result: Result | UserError) -> None:
            self._busy = False
            if self._newest is not None and self._newest is not request:
                self.ask(self._newest)
            self.then(request, result)

        group = f"follower {id(self)}"
        self.panel.in_background(group, lambda _: self.work(request), finish, failed=finish)
