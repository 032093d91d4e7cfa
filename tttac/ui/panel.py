"""What any part of the app can do: tell, ask, and work in the background."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.screen import Screen
from textual.widget import Widget

from tttac.errors import UserError
from tttac.ui.guard import show_error, shown_errors
from tttac.ui.jobs import Job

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
    ) -> None:
        """Run `work(job)` on a thread, in place of the group's last work.

        The other three are called on the UI thread, and never once it is cancelled: `then` with
        its result, `progress` with what it gives `job.report`, and `failed` with a UserError,
        which is otherwise shown.
        """

        def deliver(callback: Callable[[Any], object] | None, value: object) -> None:
            if callback and self.app.is_running and self.is_attached:
                with shown_errors(self):
                    callback(value)

        async def supervise() -> None:
            try:
                result = await Job(partial(deliver, progress)).run(work)
            except UserError as error:
                deliver(failed or partial(show_error, self), error)
            else:
                deliver(then, result)

        self.run_worker(supervise, group=group, exclusive=True)  # type: ignore[arg-type]

    def cancel_job(self, group: str) -> None:
        self.workers.cancel_group(self, group)
