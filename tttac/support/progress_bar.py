"""A progress bar on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, str], None]]:
    """Yield a function that shows the share done and a note. Only a terminal gets the bar."""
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
        with suppress(OSError):  # The terminal may have been closed.
            bar.stop()
