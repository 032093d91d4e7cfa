"""What a long command needs: a progress bar, and a clean stop on a signal."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from tttac.signals import STOP_SIGNALS


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that shows a share done and a note. Silent unless on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _share, _note: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TaskProgressColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        transient=True,
    )
    task = bar.add_task(label, total=1, note="starting")
    bar.start()
    try:
        yield lambda share, note: bar.update(task, completed=share, note=note)
    finally:
        with suppress(OSError):  # the terminal may have been closed
            bar.stop()


@contextmanager
def caught_signals() -> Iterator[list[int]]:
    """Collects Ctrl+C, SIGTERM and SIGHUP, so that the caller can finish its step and save."""
    caught: list[int] = []
    with ExitStack() as undo:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                previous = signal.signal(number, lambda number, _: caught.append(number))
                undo.callback(signal.signal, number, previous)
        yield caught
