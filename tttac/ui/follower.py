"""Background work on requests that arrive faster than they can be answered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from tttac.support.errors import UserError
from tttac.ui.panel import Panel

Request = TypeVar("Request")
Answer = TypeVar("Answer")


@dataclass
class Follower(Generic[Request, Answer]):
    """Runs one job at a time. When it ends, the newest request runs, and older ones are dropped.

    If each request cancelled the job before it, a steady stream of them would never get an answer.
    """

    panel: Panel
    work: Callable[[Request], Answer]
    then: Callable[[Request, Answer | UserError], object]
    _newest: Request | None = None
    _busy: bool = False

    def ask(self, request: Request) -> None:
        self._newest = request
        if self._busy:
            return
        self._busy = True

        def finish(answer: Answer | UserError) -> None:
            self._busy = False
            if self._newest is not None and self._newest is not request:
                self.ask(self._newest)
            self.then(request, answer)

        group = f"follower {id(self)}"
        self.panel.in_background(group, lambda _: self.work(request), finish, failed=finish)
