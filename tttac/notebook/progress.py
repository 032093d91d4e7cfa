"""The progress of the public calls: live in a notebook, a bar on a terminal, or else nothing."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from tttac.evaluation.strength_summary import strength_in_words
from tttac.notebook.live import LiveOutput
from tttac.notebook.markup import Html, bar, card, heading, note
from tttac.notebook.training import learning_card, trained_card
from tttac.support.notebook import notebook_shell
from tttac.support.progress_bar import progress_bar
from tttac.training.session import Session
from tttac.training.train import Trained

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _progress_card(title: str, share: float, remark: str) -> Html:
    return card(heading(title), bar(share), note(f"{share:.0%} · {remark}"))


def with_progress(title: str, call: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """In a notebook, give the call a `progress` function that draws a bar, unless it has one."""

    @wraps(call)
    def call_with_progress(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if notebook_shell() is None or keywords.get("progress") is not None:
            return call(*arguments, **keywords)
        output = LiveOutput()

        def show(share: float, remark: str) -> None:
            output.offer(lambda: _progress_card(title, share, remark))

        keywords["progress"] = show
        try:
            return call(*arguments, **keywords)
        finally:
            output.clear()

    return call_with_progress


class TrainingProgress:
    """This one shows nothing."""

    def watch(self, session: Session, spent: float) -> None:
        """Called before each update."""

    def finish(self, trained: Trained) -> None:
        """Called when the run has ended."""


class _OnTerminal(TrainingProgress):
    def __init__(self, show: Callable[[float, str], None]) -> None:
        self._show = show

    def watch(self, session: Session, spent: float) -> None:
        strength = strength_in_words(session.history.latest)
        self._show(spent, f"{session.run.counters.games:,} games, {strength}")


class _InNotebook(TrainingProgress):
    def __init__(self, title: str, output: LiveOutput) -> None:
        self._title = title
        self._output = output
        output.offer(lambda: _progress_card(title, 0, "starting"))

    def watch(self, session: Session, spent: float) -> None:
        self._output.offer(lambda: learning_card(self._title, session, spent))

    def finish(self, trained: Trained) -> None:
        self._output.show(trained_card(trained), repr(trained))
        self._output.clear_if_cell_returns(trained)


@contextmanager
def training_progress(name: str | None, is_wanted: bool) -> Iterator[TrainingProgress]:
    title = "Training" if name is None else f"Training {name}"
    if is_wanted and notebook_shell() is not None:
        output = LiveOutput()
        try:
            yield _InNotebook(title, output)
        except BaseException:
            output.clear()
            raise
    elif is_wanted and _has_the_terminal():
        with progress_bar(title) as show:
            yield _OnTerminal(show)
    else:
        yield TrainingProgress()


def _has_the_terminal() -> bool:
    """The bars of several threads or processes would overwrite each other."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or multiprocessing.parent_process() is not None:
        return False
    return all(stream is not None and stream.isatty() for stream in (sys.stdout, sys.stderr))
