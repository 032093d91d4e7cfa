"""Running the app in a terminal, and quitting promptly with the work saved, whatever happens."""

import asyncio
import io
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress

from textual.app import App, SuspendNotSupported
from textual.binding import Binding

from tttac.support.signals import STOP_SIGNALS

_CHECK_SECONDS = 0.1
_QUIT_SECONDS = 0.85


class _TerminalOutput(io.TextIOWrapper):
    """Ignores a failed write, which would end Textual's writer thread and so block the app."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()


def _duplicate(descriptor: int, line_buffering: bool) -> _TerminalOutput:
    file = os.fdopen(os.dup(descriptor), "wb")
    return _TerminalOutput(file, "utf-8", "replace", line_buffering=line_buffering)


def _reserve_terminal() -> _TerminalOutput:
    """Let only Textual use the terminal. Otherwise a user's code could print over the app."""
    output = _duplicate(1, line_buffering=False)
    sys.__stdout__ = output  # type: ignore[misc]  # Textual draws here on Windows,
    sys.__stderr__ = output  # type: ignore[misc]  # and here on other systems.
    sys.stdin = io.StringIO()
    sys.stderr = _duplicate(2, line_buffering=True)
    null_device = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_device, 1)
    if os.isatty(2):
        os.dup2(null_device, 2)
    return output


class TerminalApp(App[None]):
    """Saves and quits on a signal or when its terminal is gone, and suspends on Ctrl+Z."""

    BINDINGS = [
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True, tooltip="Suspend the app"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._got_signal = False
        self._has_saved = False
        self._save_lock = threading.Lock()

    def save_work(self) -> None:
        """Save whatever quitting would lose. It is called once, on any thread."""

    @property
    def exit_status(self) -> int:
        return self.return_code or 0

    def run_in_terminal(self) -> None:
        # Measure first. On Windows, Textual asks descriptors 1 and 2, and would get 80×25.
        columns, rows = shutil.get_terminal_size()
        output = _reserve_terminal()
        try:
            self.run(size=(columns, rows))
        finally:
            output.flush()

    def on_mount(self) -> None:
        if self.is_headless:
            return
        # By default these signals end the process unsaved, and leave the terminal in raw mode.
        for number in STOP_SIGNALS:
            signal.signal(number, self._handle_signal)
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._quit_when_stopped, args=[loop], daemon=True).start()

    def on_unmount(self) -> None:
        self._save_once()

    def _save_once(self) -> None:
        with self._save_lock:
            if not self._has_saved:
                self._has_saved = True
                self.save_work()

    def _handle_signal(self, number: int, frame: object) -> None:
        self._got_signal = True

    def _quit_when_stopped(self, loop: asyncio.AbstractEventLoop) -> None:
        """This needs a thread, because the UI thread blocks when nothing reads the terminal."""
        while not self._got_signal and os.isatty(0):
            time.sleep(_CHECK_SECONDS)
        with suppress(RuntimeError):  # The app has quit already.
            loop.call_soon_threadsafe(self._save_and_exit)
        # If the process is still here after that, the UI thread is blocked.
        time.sleep(_QUIT_SECONDS)
        self._save_once()
        time.sleep(_QUIT_SECONDS)
        os._exit(self.exit_status)

    def _save_and_exit(self) -> None:
        self._save_once()
        self.exit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "suspend_process" or sys.platform != "win32"

    def action_suspend_process(self) -> None:
        """Stop the whole process group. Textual stops one process, so `make run` would hang."""
        if sys.platform != "win32":
            with suppress(SuspendNotSupported), self.suspend():
                os.killpg(0, signal.SIGTSTP)
                while not _in_foreground():  # `bg` or `kill` has woken it, and it cannot draw.
                    if self._got_signal:
                        self._save_once()
                        os._exit(self.exit_status)
                    os.killpg(0, signal.SIGTSTP)


def _in_foreground() -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.tcgetpgrp(0) == os.getpgrp()
    return True
