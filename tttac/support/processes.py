"""Child processes that start from anywhere and never outlive their parent.

Ctrl+C, `timeout` and a closed terminal send a signal to the whole process group. The children block
these signals, so that the parent can save its work before it ends them.
"""

import multiprocessing
import multiprocessing.resource_tracker
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.util import Finalize
from typing import Any

from loky.backend import get_context, resource_tracker

from tttac.support.errors import UserError
from tttac.support.libraries import child_variables, without_working_folder
from tttac.support.lifetime import death_error, exit_with_parent, kill
from tttac.support.signals import STOP_SIGNALS

_one_spawn_at_a_time = threading.Lock()


class Child:
    """Runs `job(pipe, *arguments)` in a new process. The arguments may hold a user's functions."""

    def __init__(self, name: str, job: Callable[..., None], *arguments: object) -> None:
        self.pipe, child_pipe = multiprocessing.Pipe()
        parent_pipe, self._parent_pipe = multiprocessing.Pipe(duplex=False)
        # Unlike the standard library's, loky's processes do not run the user's script again.
        self._process = get_context("loky").Process(
            target=_run_job, name=name, args=(job, child_pipe, parent_pipe, arguments)
        )
        with spawning(), child_pipe, parent_pipe:
            self._process.start()
        self._end = Finalize(self, _kill_and_join, (self._process,), exitpriority=0)

    def send(self, message: object) -> None:
        with self._reporting_death():
            self.pipe.send(message)

    def receive(self) -> Any:
        with self._reporting_death():
            message = self.pipe.recv()
        if isinstance(message, UserError):
            raise message
        return message

    @contextmanager
    def _reporting_death(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            self._process.join(1)
            raise death_error(self._process.name, self._process.exitcode) from None

    def close(self) -> None:
        self._end()
        self.pipe.close()
        self._parent_pipe.close()


def _kill_and_join(process: multiprocessing.Process) -> None:
    if process.pid and process.is_alive():
        kill(process.pid)
    process.join()


def ready(children: list[Child], timeout: float | None = None) -> list[Child]:
    """The children that have a message waiting, or have died."""
    pipes = wait([child.pipe for child in children], timeout)
    return [child for child in children if child.pipe in pipes]


@contextmanager
def spawning() -> Iterator[None]:
    """Start processes inside this. Each of them must call `follow_parent` first."""
    with _one_spawn_at_a_time, ExitStack() as undo:
        undo.enter_context(_safe_imports())
        # Textual replaces stderr with an object that has no file descriptor for a child to inherit.
        undo.enter_context(redirect_stderr(sys.__stderr__))
        # Dask's workers are daemons, and multiprocessing lets no daemon start a process.
        this_process = multiprocessing.current_process()
        undo.callback(setattr, this_process, "daemon", this_process.daemon)
        this_process.daemon = False
        if sys.platform != "win32":
            # Children inherit the signal mask, so they block the signals even while they start.
            # Starting a resource tracker unblocks some signals, so they are blocked again.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            for tracker in (multiprocessing.resource_tracker, resource_tracker):
                tracker.ensure_running()
                signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        yield


@contextmanager
def _safe_imports() -> Iterator[None]:
    """Children inherit our variables and our import path, and must not run a stray `random.py`."""
    variables = child_variables()
    old_variables = {name: os.environ[name] for name in variables if name in os.environ}
    old_path = list(sys.path)
    safe_path = without_working_folder(old_path)
    # A script or a notebook may pass a function from a module of its own in the working folder.
    working_folder = [folder for folder in old_path if folder not in safe_path]
    os.environ.update(variables)
    sys.path[:] = safe_path + working_folder
    try:
        yield
    finally:
        sys.path[:] = old_path
        for name in variables:
            del os.environ[name]
        os.environ.update(old_variables)


def follow_parent(parent_pipe: Connection) -> None:
    """End this process when the other end of the pipe closes, as it does if the parent dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no signal mask to inherit.
    exit_with_parent(lambda: wait([parent_pipe]))


def _run_job(
    job: Callable[..., None],
    pipe: Connection,
    parent_pipe: Connection,
    arguments: tuple[object, ...],
) -> None:
    follow_parent(parent_pipe)
    with suppress(EOFError, ConnectionError):
        try:
            job(pipe, *arguments)
        except UserError as error:
            pipe.send(error)
