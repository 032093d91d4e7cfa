"""How child processes end. `support.processes` and `usercode.process` both use this.

There are two kinds of child process. Those of `support.processes` do our own work, and start
through multiprocessing. Those of `usercode.process` run code that may hang or crash, so they have
limits and a process group of their own.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from tttac.support.errors import UserError

_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # On Windows, SIGTERM cannot be caught either.


def kill(process_id: int) -> None:
    """End a process at once. It is no error if the process has ended already."""
    with suppress(OSError):
        os.kill(process_id, _KILL)


def kill_group(leader_id: int) -> None:
    """End every process in a process group. Windows has no such groups."""
    if os.name == "posix":
        kill(-leader_id)


def end_descendants_on_exit() -> None:
    """On Windows, a job object ends the processes that this one starts, however this one ends."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()  # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION.
        limits[4] = 0x2000  # Its LimitFlags are set to JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
        extended_limit_information = 9
        this_process = ctypes.c_void_p(-1)
        kernel.SetInformationJobObject(job, extended_limit_information, limits, len(bytes(limits)))
        kernel.AssignProcessToJobObject(job, this_process)


def exit_with_parent(wait_for_parent: Callable[[], object]) -> None:
    """End this process as soon as `wait_for_parent` returns, whatever the main thread is doing."""

    def wait_and_exit() -> None:
        wait_for_parent()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def death_error(name: str, exit_code: int | None) -> UserError:
    return UserError(f"{name} died (exit code {exit_code})")
