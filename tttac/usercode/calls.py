"""Calling a user's code in this process."""

import dis
import sys
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import TextIO

from tttac.support.errors import UserCodeError, UserError, printable
from tttac.support.libraries import is_library
from tttac.usercode.environment import environment_of

_LONGEST_MESSAGE = 300


class UserCode:
    """`with UserCode("loss", loss):` around a call of a user's code.

    Whatever it raises becomes a `UserCodeError` with their file and line. What it prints goes to
    standard error, because standard output is for results.

    `owner` is the function, class, object or module that is called. If it comes from `run_file`,
    the call has that file's own imports and global settings, and leaves no change in ours.
    """

    # Threads share sys.stdout, so the first to enter diverts it and the last to leave restores it.
    _lock = threading.Lock()
    _entered = 0
    _stdout: TextIO

    def __init__(self, what: str = "", owner: object = None) -> None:
        self.what = what
        self._environment = environment_of(owner)

    def __enter__(self) -> "UserCode":
        with ExitStack() as stack:
            if self._environment:
                stack.enter_context(self._environment.entered())
            stack.enter_context(self._printing_to_stderr())
            self._undo = stack.pop_all()
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._undo.close()
        if error is None or isinstance(error, UserCodeError) or self._is_interruption(error):
            return
        place = place_of(error)
        if place or not isinstance(error, UserError | CancelledError):
            message = _message(error)
            if place:
                message = f"{place}: {message}"
            context = f" (in {self.what})" if self.what else ""
            raise UserCodeError(message + context) from error

    def _is_interruption(self, error: BaseException) -> bool:
        """True for a real Ctrl+C, and false for a file that says `raise KeyboardInterrupt`."""
        if isinstance(error, Exception | SystemExit):
            return False
        if isinstance(error.__context__, KeyboardInterrupt):
            return self._is_interruption(error.__context__)
        return self._environment is None or not _comes_from_own_raise(error)

    @staticmethod
    @contextmanager
    def _printing_to_stderr() -> Iterator[None]:
        with UserCode._lock:
            if not UserCode._entered:
                UserCode._stdout = sys.stdout
                sys.stdout = sys.stderr
            UserCode._entered += 1
        try:
            yield
        finally:
            with UserCode._lock:
                UserCode._entered -= 1
                if not UserCode._entered:
                    sys.stdout = UserCode._stdout


def _comes_from_own_raise(error: BaseException) -> bool:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if trace is None:
        return False
    code = trace.tb_frame.f_code
    instruction = dis.opname[code.co_code[trace.tb_lasti]]
    return instruction == "RAISE_VARARGS" and not is_library(code.co_filename)


def place_of(error: BaseException) -> str:
    """The last line of the user's own that led to an error."""
    places = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    for file, line in reversed(places):
        if not is_library(file):
            path = Path(file)
            in_notebook = path.parent.name.startswith("ipykernel") or file.startswith("<ipython")
            return f"{'your cell' if in_notebook else printable(path.name)}, line {line}"
    return ""


def _message(error: BaseException) -> str:
    text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    if len(text) > _LONGEST_MESSAGE:
        text = text[:_LONGEST_MESSAGE] + "…"
    if isinstance(error, SystemExit):
        return f"it called exit({printable(text)})"
    return f"{type(error).__name__}: {printable(text)}".removesuffix(": ")
