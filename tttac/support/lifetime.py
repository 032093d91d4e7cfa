"""How child processes end. `support.processes` and `usercode.process` both use this.

There are two kinds of child process. Those of `support.processes` do our own work, and start
through multiprocessing. Those of `usercode.process` run code that may hang or crash, so they have
limits and a process group of their own.
"""

import os
import signal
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


def exit_with_parent(wait_for_parent: Callable[[], object]) -> None:
    """End this process as soon as `wait_for_parent` returns, whatever the main thread is doing."""

    def wait_and_exit() -> None:
        wait_for_parent()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def death_error(name: str, exit_code: int | None) -> UserError:
    return UserError(f"{name} died (exit code {exit_code})")
