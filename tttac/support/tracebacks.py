"""Showing a user's mistake as our one sentence and their own lines."""

import sys
import traceback
import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import FrameType, TracebackType
from typing import ParamSpec, TypeVar

from tttac.support.errors import UserError, printable
from tttac.support.libraries import is_library

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
_MOST_LINES = 5  # Endless recursion would give a thousand.


def hides_our_frames(call: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A `UserError` from this call keeps only the user's frames. A bug keeps all of its frames."""

    @wraps(call)
    def public_call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        try:
            return call(*arguments, **keywords)
        except UserError as error:
            for each in _with_causes(error):
                each.__traceback__ = _users_frames(each.__traceback__)
            error.__suppress_context__ = True
            raise

    return public_call


def _with_causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain


def _is_ours(frame: FrameType) -> bool:
    """IPython counts too. This goes by the module, since a dataclass's methods have no file."""
    return str(frame.f_globals.get("__name__")).startswith(("tttac.", "IPython."))


def _users_frames(trace: TracebackType | None) -> TracebackType | None:
    kept = []
    while trace:
        if not _is_ours(trace.tb_frame) and not is_library(trace.tb_frame.f_code.co_filename):
            kept.append(trace)
        trace = trace.tb_next
    shorter = None
    for entry in reversed(kept):
        shorter = TracebackType(shorter, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return shorter


def warn_at_users_line(message: str) -> None:
    """Give a warning that names the line from which tttac was called."""
    level = 1
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if not _is_ours(frame):
            break
        level += 1
    warnings.warn(message, stacklevel=level)


def short_traceback(error: UserError) -> list[str]:
    """The lines that IPython shows for the error."""
    frames: list[traceback.FrameSummary] = []
    for each in _with_causes(error):
        frames += traceback.extract_tb(_users_frames(each.__traceback__))
    lines = []
    for frame in frames[-_MOST_LINES:]:
        path = Path(frame.filename)
        # A cell has the name of a file that is never written.
        place = printable(path.name) if path.is_file() else "Your cell"
        lines.append(f"{place}, line {frame.lineno}:\n    {frame.line}")
    lines.append(f"\x1b[1m{type(error).__name__}\x1b[0m: {error}")
    return lines + getattr(error, "__notes__", [])
