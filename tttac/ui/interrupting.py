"""Stopping a user's code, which never asks whether it is cancelled.

Without this, one endless loop in an agent or a loss slows the app until the user quits it.
"""

import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType

_CHECK_EVERY = 0.1  # seconds
_CHECKS_BEFORE_INTERRUPTING = 2  # Code that is only slow has this long to return by itself.
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_TTTAC = Path(__file__).parents[1]


def interrupt_user_code_when(is_cancelled: Callable[[], bool]) -> None:
    """From now on, interrupt a user's code in the calling thread while `is_cancelled()`.

    Another thread does it, and not a timer of the app, so that it still works after the app has
    closed. It ends when the calling thread does.
    """
    watched = threading.current_thread()
    threading.Thread(target=_watch, args=[watched, is_cancelled], daemon=True).start()


def _watch(thread: threading.Thread, is_cancelled: Callable[[], bool]) -> None:
    checks_since_cancelled = 0
    thread.join(_CHECK_EVERY)
    while thread.is_alive():
        if is_cancelled():
            checks_since_cancelled += 1
        else:
            checks_since_cancelled = 0
        if checks_since_cancelled > _CHECKS_BEFORE_INTERRUPTING:
            _interrupt(thread)
        thread.join(_CHECK_EVERY)


def _interrupt(thread: threading.Thread) -> None:
    """Raise SystemExit in the thread. Python offers no way to do that but its C interface."""
    import ctypes

    assert thread.ident is not None
    frame = sys._current_frames().get(thread.ident)
    if frame and _may_be_interrupted(frame):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
        )


def _may_be_interrupted(innermost: FrameType) -> bool:
    """Whether this is a user's code, or a function that it has called."""
    for frame, _line in traceback.walk_stack(innermost):
        if _is_user_code(frame):
            return True
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return False  # an interrupted library would stay half imported
    return False


def _is_user_code(frame: FrameType) -> bool:
    """Whether the code belongs neither to Python, nor to an installed package, nor to tttac."""
    if str(frame.f_globals.get("__name__")).startswith("tttac_user_"):
        return True  # the file that they named, wherever it lies
    if frame.f_code.co_filename.startswith("<"):
        return False  # generated code, such as the __init__ of a dataclass
    path = Path(frame.f_code.co_filename)
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return False
    return not (path.is_relative_to(_STANDARD_LIBRARY) or path.is_relative_to(_TTTAC))
