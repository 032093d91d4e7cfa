"""Running a user's code in a process of its own, so that whatever it does costs only itself.

    with ProcessFactory(preload=["torch"]) as factory, factory.start() as process:
        result = process.call(function, argument, seconds=10)

This is no sandbox: the code has the user's rights there too.
"""

import json
import os
import pickle
import queue
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, Self, TypeVar

import cloudpickle
import psutil

from tttac.support.errors import UserError
from tttac.support.libraries import child_variables, without_working_folder
from tttac.support.lifetime import death_error, kill_group
from tttac.support.progress import report
from tttac.usercode.limits import MEMORY_LIMIT, POLL_SECONDS, Clock, Usage

Result = TypeVar("Result")
CAN_FORK = sys.platform == "linux"  # The system libraries of macOS can crash after a fork.
_STARTUP_SECONDS = 600
_PROGRAM = """
import json, sys
sys.path[:], mode, preload = json.loads(sys.argv.pop())
from tttac.usercode.child import main
main(mode, preload)
"""


class UserProcess:
    """One process, for one thread at a time. Get it from `ProcessFactory.start`."""

    def __init__(
        self,
        process_id: int,
        requests: IO[bytes],
        replies: IO[bytes],
        wait_for_exit: Callable[[], int],
        memory_limit: int,
    ) -> None:
        self._usage = Usage(process_id)
        self._requests = requests
        self._wait_for_exit = wait_for_exit
        self._exit_code: int | None = None
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(replies,), daemon=True).start()

        self._memory_limit = memory_limit
        self._memory_at_start = sys.maxsize
        self._receive(Clock(self._usage, _STARTUP_SECONDS, "start"))
        self._memory_at_start = self._usage.memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        function: Callable[..., Result],
        *arguments: object,
        seconds: float,
        task: str = "finish",
        watch: Callable[[], None] = lambda: None,
    ) -> Result:
        """Run `function(*arguments)` there, within `seconds` of processor time.

        Any failure is a `UserError`, such as "stuck: it did not {task} in 10 s". After an
        exception the process can be called again; after a limit or an exit it is closed.
        `watch` is called repeatedly in the meantime, and may raise the error of another limit.
        """
        request = cloudpickle.dumps((function, arguments))
        with suppress(OSError, ValueError):  # The process has ended, and `_receive` says so.
            self._requests.write(request)
            self._requests.flush()
        result: Result = self._receive(Clock(self._usage, seconds, task), watch)
        return result

    def _read(self, replies: IO[bytes]) -> None:
        """A thread reads, because Windows cannot wait for a pipe with a time limit."""
        with replies, suppress(Exception):
            while True:
                self._messages.put(pickle.load(replies))
        self._messages.put(("exit", None))

    def _receive(self, clock: Clock, watch: Callable[[], None] = lambda: None) -> Any:
        try:
            kind, content = self._wait_for_answer(clock, watch)
        except BaseException:
            self.close()
            raise
        if kind == "exit":
            self.close()
            raise death_error("its process", self._exit_code)
        if kind == "error":
            raise UserError(content)
        return content

    def _wait_for_answer(self, clock: Clock, watch: Callable[[], None]) -> tuple[str, Any]:
        while self._exit_code is None:
            report()
            try:
                kind, content = self._messages.get(timeout=POLL_SECONDS)
            except queue.Empty:
                self._usage.find_descendants()
                kind = "nothing"
                content = None
            self._measure()
            watch()
            if kind in ("result", "error", "exit"):
                return kind, content
            if kind == "restart":
                clock.restart()
            elif kind == "pause":
                clock.importing = True
            elif kind == "resume":
                clock.importing = False
                clock.leave_out(content)
            clock.check()
        return "exit", None

    def _measure(self) -> None:
        self._usage.measure()
        if self._usage.memory - self._memory_at_start > self._memory_limit:
            raise UserError(f"it used over {self._memory_limit // 2**20:,} MB of memory")

    def close(self) -> None:
        """End the process, and every process that it started."""
        if self._exit_code is not None:
            return
        self._usage.find_descendants()
        kill_group(self._usage.process.pid)
        for process in [self._usage.process, *self._usage.descendants]:
            with suppress(psutil.Error):
                process.kill()
        self._exit_code = self._wait_for_exit()
        with suppress(OSError):
            self._requests.close()


class ProcessFactory:
    """Starts processes that have imported the modules in `preload`, and have run no user's code.

    On Linux one server imports the modules, and each process is a fork of it. Threads may share
    a factory.
    """

    def __init__(self, preload: Sequence[str] = (), memory_limit: int = MEMORY_LIMIT) -> None:
        self._preload = list(preload)
        self._memory_limit = memory_limit
        self._lock = threading.RLock()
        self._server: _ForkServer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.close()

    def start(self) -> UserProcess:
        try:
            return self._fork() if CAN_FORK else self._spawn()
        except OSError as error:
            raise UserError(f"cannot start a process for it: {error.strerror or error}") from None

    def _spawn(self) -> UserProcess:
        child = _start_python(str(os.getpid()), self._preload, subprocess.PIPE, subprocess.PIPE)
        assert child.stdin and child.stdout
        return UserProcess(child.pid, child.stdin, child.stdout, child.wait, self._memory_limit)

    def _fork(self) -> UserProcess:
        with self._lock:
            if self._server is None or self._server.has_ended():
                self._server = _ForkServer(self._preload)
            server = self._server
        child, requests, replies = server.fork()
        return UserProcess(child, requests, replies, lambda: server.wait(child), self._memory_limit)


class _ForkServer:
    def __init__(self, preload: list[str]) -> None:
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = _start_python("fork", preload, theirs.fileno(), subprocess.DEVNULL)
        self._socket.settimeout(POLL_SECONDS)

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def fork(self) -> tuple[int, IO[bytes], IO[bytes]]:
        their_requests, our_requests = os.pipe()
        our_replies, their_replies = os.pipe()
        requests = os.fdopen(our_requests, "wb")
        replies = os.fdopen(our_replies, "rb")
        try:
            return self._ask(b"fork", [their_requests, their_replies], report), requests, replies
        finally:
            os.close(their_requests)
            os.close(their_replies)

    def wait(self, child: int) -> int:
        """The exit code of a child that has ended or been killed."""
        try:
            return self._ask(b"%d" % child, [], lambda: None)
        except OSError:
            return -1

    def _ask(self, message: bytes, pipes: list[int], while_waiting: Callable[[], None]) -> int:
        assert sys.platform != "win32"
        with self._lock:
            try:
                socket.send_fds(self._socket, [message], pipes)
                while True:
                    with suppress(TimeoutError):
                        answer = self._socket.recv(64)
                        if not answer:
                            raise ConnectionError("the fork server has ended")
                        return int(answer)
                    while_waiting()
            except BaseException:
                self.close()  # A late answer must not be taken for the answer to the next request.
                raise

    def close(self) -> None:
        """The server ends its children once the socket closes, unless it is still importing."""
        self._socket.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._process.wait()


def _start_python(
    mode: str, preload: list[str], stdin: int, stdout: int
) -> subprocess.Popen[bytes]:
    """The new Python has its own process group, so Ctrl+C stops only us, and we then end it."""
    import_path = without_working_folder([str(folder) for folder in sys.path])
    variables = os.environ | child_variables()
    variables |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, json.dumps([import_path, mode, preload])],
        stdin=stdin,
        stdout=stdout,
        env=variables,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
