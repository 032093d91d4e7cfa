"""Background work that keeps up with a question which changes faster than it can be answered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from tttac.support.errors import UserError
from tttac.ui.panel import Panel

Question = TypeVar("Question")
Answer = TypeVar("Answer")


@dataclass
class Follower(Generic[Question, Answer]):
    """One job at a time. When it ends, only the newest question asked meanwhile is taken up."""

    panel: Panel
    work: Callable[[Question], Answer]
    then: Callable[[Question, Answer | UserError], object]
    _newest: Question | None = None
    _busy: bool = False

    def ask(self, question: Question) -> None:
        self._newest = question
        if self._busy:
            return
        self._busy = True

        def finish(answer: Answer | UserError) -> None:
            self._busy = False
            if self._newest is not None and self._newest is not question:
                self.ask(self._newest)
            self.then(question, answer)

        group = f"follower {id(self)}"
        self.panel.in_background(group, lambda _: self.work(question), finish, failed=finish)
