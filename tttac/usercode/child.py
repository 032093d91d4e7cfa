"""What runs inside the processes that `tttac.usercode.process` starts."""

import builtins
import gc
import importlib
import importlib.util
import os
import pickle
import random
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import psutil

from tttac.support.libraries import is_library
from tttac.support.lifetime import end_descendants_on_exit, exit_with_parent, kill_group
from tttac.usercode.calls import UserCode

_replies: BinaryIO | None = None
_sending = threading.Lock()
_last_restart = 0.0


def restart_clock() -> None:
    """Give the running call its whole time limit again, because it has finished a part."""
    global _last_restart
    if time.monotonic() - _last_restart > 0.02:  # Each message wakes the parent.
        _last_restart = time.monotonic()
        _send("restart")


def seed_generators(seed: int | None) -> None:
    """Seed the global random generators. With None, they are as unpredictable as in a new run."""
    random.seed(seed)
    np.random.seed(random.getrandbits(32))
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(random.getrandbits(32))


def _send(kind: str, content: object = None) -> None:
    if _replies is not None:
        message = pickle.dumps((kind, content))
        with _sending:
            _replies.write(message)
            _replies.flush()


def main(mode: str, preload: list[str]) -> None:
    """The parent talks through standard input and output, which the user's code must not touch."""
    requests = os.dup(0)
    replies = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # input() must not wait for the keyboard.
    os.dup2(2, 1)
    gc.disable()
    for name in preload:
        importlib.import_module(name)
    gc.freeze()  # A garbage collection would copy the memory that the forks share.
    gc.enable()
    if mode == "fork":
        _serve_forks(socket.socket(fileno=requests))
    else:
        end_descendants_on_exit()
        exit_with_parent(lambda: _wait_for_parent(int(mode)))
        _serve_calls(requests, replies)


def _wait_for_parent(parent_id: int) -> None:
    """Wait until the parent has ended, and then end the processes that the user's code started."""
    with suppress(psutil.Error):
        psutil.Process(parent_id).wait()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()


def _serve_forks(parent: socket.socket) -> None:
    """A request is two pipes for a new process, or else the id of an ended process to wait for."""
    assert sys.platform != "win32"
    children = set()
    with suppress(ConnectionError):
        while True:
            message, pipes, _, _ = socket.recv_fds(parent, 64, 2)
            if not message:
                break
            if pipes:
                answer = _fork(parent, pipes)
                children.add(answer)
            else:
                _, status = os.waitpid(int(message), 0)
                children.remove(int(message))
                answer = os.waitstatus_to_exitcode(status)
            parent.send(b"%d" % answer)
    for child in children:  # The parent has ended without closing them.
        kill_group(child)
    os._exit(0)


def _fork(parent: socket.socket, pipes: list[int]) -> int:
    assert sys.platform != "win32"
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            parent.close()
            for pipe in pipes:
                os.set_inheritable(pipe, False)
            seed_generators(None)
            _serve_calls(*pipes)
        finally:
            os._exit(1)
    for pipe in pipes:
        os.close(pipe)
    return child


def _serve_calls(requests: int, replies: int) -> None:
    global _replies
    _replies = os.fdopen(replies, "wb")
    incoming = os.fdopen(requests, "rb")
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: _disconnect(requests, replies))
    _stop_clock_for_libraries()
    with suppress(EOFError, ConnectionError):
        _send("result")
        while True:
            function, arguments = pickle.load(incoming)
            try:
                with UserCode():
                    result = function(*arguments)
                    sys.__stdout__.flush()  # type: ignore[union-attr]
                    _send("result", result)
            except BaseException as error:  # No Ctrl+C reaches this process.
                _send("error", str(error) or f"it raised {type(error).__name__}")
    os._exit(0)


def _disconnect(*pipes: int) -> None:
    """If the user's code forks, the copy must not send a second answer or keep the pipes open."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for pipe in pipes:
        os.dup2(nothing, pipe, inheritable=False)
    os.close(nothing)


def _stop_clock_for_libraries() -> None:
    """The time that torch takes to import says nothing about the code that imports it."""
    plain_import = builtins.__import__

    def timed_import(name: str, *arguments: Any, **options: Any) -> Any:
        level = arguments[3] if len(arguments) > 3 else options.get("level", 0)
        if name in sys.modules or level > 0 or not _is_installed(name):
            return plain_import(name, *arguments, **options)
        builtins.__import__ = plain_import
        _send("pause")
        start = time.process_time()
        try:
            return plain_import(name, *arguments, **options)
        finally:
            builtins.__import__ = timed_import
            _send("resume", time.process_time() - start)

    builtins.__import__ = timed_import


def _is_installed(name: str) -> bool:
    try:
        spec = importlib.util.find_spec(name.partition(".")[0])
    except ValueError:  # The module was created by code, and has no file.
        return False
    return spec is not None and spec.origin is not None and is_library(spec.origin)
