"""Child processes that start from anywhere and never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any

from tttac.errors import UserError


class Child:
    """Runs `job(pipe, *arguments)` in a new process."""

    def __init__(self, name: str, job: Callable[..., None], *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(None, _live, name, (job, theirs, arguments), daemon=True)
        with _ready_to_spawn():
            self._process.start()
        theirs.close()

    def send(self, message: object) -> None:
        with self._alive():
            self.pipe.send(message)

    def receive(self) -> Any:
        with self._alive():
            message = self.pipe.recv()
        if isinstance(message, UserError):
            raise message
        return message

    @contextmanager
    def _alive(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            self._process.join(1)
            name, code = self._process.name, self._process.exitcode
            raise UserError(f"{name} died (exit code {code})") from None

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def ready(children: list[Child], timeout: float | None = None) -> list[Child]:
    """The children that have a message waiting, or have died."""
    pipes = wait([child.pipe for child in children], timeout)
    return [child for child in children if child.pipe in pipes]


@contextmanager
def _ready_to_spawn() -> Iterator[None]:
    with ExitStack() as undo:
        # Textual's stand-in for stderr has no file descriptor to hand down.
        undo.enter_context(redirect_stderr(sys.__stderr__))
        # Spawning would run the user's script again in each child.
        undo.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        # Ctrl+C reaches the whole process group; children inherit being deaf to it.
        if threading.current_thread() is threading.main_thread():
            undo.callback(
                signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN)
            )
        yield


def _live(job: Callable[..., None], pipe: Connection, arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    multiprocessing.current_process().daemon = False  # a comparison's child may start A3C workers
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        try:
            job(pipe, *arguments)
        except UserError as error:
            pipe.send(error)


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
