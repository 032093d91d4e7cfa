"""What every tab can do."""

from collections.abc import Callable
from typing import Any, TypeVar

from textual.containers import Container
from textual.screen import Screen
from textual.worker import get_current_worker

from tttac.ui.guard import shown_errors
from tttac.ui.state import Shared

T = TypeVar("T")


class Pane(Container, can_focus=True):
    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(id=id)
        self.shared = shared

    def enter(self) -> None:
        """It has come into view."""
        self.screen.set_focus(self)

    def leave(self) -> None:
        """It has gone out of view."""

    def redraw(self) -> None:
        """A preference has changed."""

    def close(self) -> None:
        """The app is quitting."""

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
        self, group: str, job: Callable[[Callable[[], bool]], T], then: Callable[[T], object]
    ) -> None:
        """Run `job(cancelled)` on a thread, replacing the group's last; use its result here."""

        def work() -> None:
            worker = get_current_worker()
            with shown_errors(self):
                result = job(lambda: worker.is_cancelled)
                self.call_later(lambda: None if worker.is_cancelled else then(result))

        self.run_worker(work, group=group, thread=True, exclusive=True)
