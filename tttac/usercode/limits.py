"""The limits on the time, the memory and the files of a process, measured from outside it."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tttac.support.errors import UserError

MEMORY_LIMIT = 2 * 2**30
"""The bytes that a process may use, beyond the libraries that were loaded for it."""
FILE_LIMIT = 100 * 2**20
"""The bytes in one file that a student's answer may write."""
POLL_SECONDS = 0.05
_IMPORT_SECONDS = 120
_SLEEP_FACTOR = 3
_BUSY_FACTOR = 100  # This limits the wall time, for processes that end before they are measured.


def check_file_sizes(folder: Path) -> None:
    """Windows cannot limit the size of a file, so the parent watches the folder."""
    with suppress(OSError):  # The process may delete a file while we look at it.
        for path in folder.rglob("*"):
            if path.stat().st_size > FILE_LIMIT:
                raise UserError(f"it wrote a file of over {FILE_LIMIT // 2**20} MB")


class Usage:
    """What a process uses, together with the processes that it starts."""

    def __init__(self, process_id: int) -> None:
        self.process = psutil.Process(process_id)
        self.descendants: set[psutil.Process] = set()
        self.seconds = 0.0
        self.memory = 0
        self.waits_for_machine = False

    def find_descendants(self) -> None:
        with suppress(psutil.Error):
            self.descendants.update(self.process.children(recursive=True))

    def measure(self) -> None:
        self.seconds = 0.0
        self.memory = 0
        self.waits_for_machine = False
        for process in [self.process, *self.descendants]:
            with suppress(psutil.Error), process.oneshot():
                times = process.cpu_times()
                self.seconds += times.user + times.system
                self.seconds += times.children_user + times.children_system
                memory = process.memory_info()
                # Linux lists the libraries' files in every process that uses them.
                self.memory += memory.rss - getattr(memory, "shared", 0)
                # Other systems call a sleeping process "running" too.
                if sys.platform == "linux" and process.status() in ("running", "disk-sleep"):
                    self.waits_for_machine = True


class Clock:
    """Counts processor time, so that a busy machine fails nobody. Sleep is counted separately."""

    def __init__(self, usage: Usage, seconds: float, task: str) -> None:
        self._usage = usage
        self._limit = seconds
        self._task = task
        self.importing = False
        self.restart()

    def restart(self) -> None:
        self._start = self._usage.seconds
        self._latest = self._usage.seconds
        self._asleep = 0.0
        self._waited = 0.0
        self._last_check = time.monotonic()

    def leave_out(self, seconds: float) -> None:
        self._start += seconds

    def check(self) -> None:
        """Call this at least every `POLL_SECONDS`, with the usage newly measured."""
        now = time.monotonic()
        elapsed = min(now - self._last_check, 2 * POLL_SECONDS)  # We may have been suspended.
        self._last_check = now
        self._waited += elapsed
        if self._usage.seconds == self._latest and not self._usage.waits_for_machine:
            self._asleep += elapsed
        self._latest = self._usage.seconds

        allowance = _IMPORT_SECONDS if self.importing else 0
        if self._latest - self._start > self._limit + allowance:
            raise UserError(f"stuck: it did not {self._task} in {self._limit:g} s")
        slept_too_long = self._asleep > _SLEEP_FACTOR * self._limit + allowance
        if slept_too_long or self._waited > _BUSY_FACTOR * self._limit + _IMPORT_SECONDS:
            raise UserError(f"stuck: it did not {self._task}, and kept waiting or sleeping")
