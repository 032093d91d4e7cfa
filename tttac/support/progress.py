"""Following long work from outside, to show its progress or to cancel it."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], object]
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda _share: None)


def report(share: float | None = None) -> None:
    """Called between the steps of long work, with the share done if that is known."""
    _watcher.get()(share)


@contextmanager
def tracking_progress(
    progress: Callable[[float], object] | None = None, cancelled: Callable[[], bool] = bool
) -> Iterator[None]:
    """Work in this block reports to `progress`, and raises CancelledError once it is cancelled."""

    def watcher(share: float | None) -> None:
        if cancelled():
            raise CancelledError
        if progress and share is not None:
            progress(share)

    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
