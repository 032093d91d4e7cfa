"""A user's code in a process of its own, both forked and started anew."""

import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.helpers import ROOT
from tttac.support.errors import UserError
from tttac.support.progress import tracking_progress
from tttac.usercode import limits, process


@pytest.fixture(scope="module", params=[False, True] if process.CAN_FORK else [False])
def factory(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "CAN_FORK", request.param)
        with process.ProcessFactory(memory_limit=100 * 2**20) as factory:
            yield factory


def test_a_process_outlives_an_exception_and_shares_nothing_with_the_next(factory):
    with factory.start() as first:
        first.call(exec, "import math; math.pi = 3; print('noise')", seconds=10)
        with pytest.raises(UserError, match="EOFError"):
            first.call(input, seconds=10)
        assert first.call(eval, "__import__('math').pi", seconds=10) == 3
    with factory.start() as second:
        assert second.call(eval, "__import__('math').pi", seconds=10) > 3


@pytest.mark.parametrize(
    ("source", "seconds", "said"),
    [
        ("while True: pass", 0.1, "stuck: it did not finish in 0.1 s"),
        ("import threading; threading.Event().wait()", 0.1, "kept waiting"),
        ("import os; os._exit(7)", 10, "exit code 7"),
        ("import sys; sys.kept = b'x' * 150_000_000", 10, "over 100 MB of memory"),
    ],
)
def test_what_ends_a_process_is_named(factory, source, seconds, said):
    with factory.start() as child, pytest.raises(UserError, match=said):
        child.call(exec, source, seconds=seconds)


def test_cancelling_ends_the_processes_that_it_started(factory):
    def start_another():
        command = [sys.executable, "-c", "import threading; threading.Event().wait()"]
        return subprocess.Popen(command, start_new_session=True).pid

    with factory.start() as child:
        grandchild = psutil.Process(child.call(start_another, seconds=10))
        with pytest.raises(CancelledError), tracking_progress(cancelled=lambda: True):
            child.call(lambda: threading.Event().wait(), seconds=10)
    with suppress(psutil.NoSuchProcess):
        while grandchild.status() != psutil.STATUS_ZOMBIE:
            pass
    with pytest.raises(UserError, match="died"):
        child.call(os.getpid, seconds=10)


def test_importing_a_library_is_not_on_the_clock():
    with process.ProcessFactory() as factory, factory.start() as child:
        assert child.call(eval, "__import__('torch').ones(1).item()", seconds=0.3) == 1


def test_waiting_for_a_busy_machine_is_not_on_the_clock(monkeypatch):
    now = iter(range(10_000))
    monkeypatch.setattr(limits, "time", type("time", (), {"monotonic": lambda: next(now)}))
    usage = limits.Usage(os.getpid())
    usage.waits_for_machine = True
    clock = limits.Clock(usage, 1, "finish")
    for _ in range(500):
        clock.check()
    usage.seconds = 1.1
    with pytest.raises(UserError, match="stuck"):
        clock.check()


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "tttac", "tournament", "agent.py", "random"],
        ["-P", "-c", "import tttac.support.processes as p; p.Child('c', print).close()"],
        ["-P", "-c", "import tttac.experiments.pool as p; list(p.on_own_cores({1: int}, 1))"],
    ],
)
def test_nothing_is_imported_from_the_working_folder(arguments):
    Path("agent.py").write_text("import statistics\ndef policy(p): return [1] * 9")
    for name in ("random", "statistics", "numpy", "psutil", "signal", "json"):
        Path(f"{name}.py").write_text("open('mark', 'w')")
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, *arguments], env=variables, capture_output=True)
    assert (done.returncode, Path("mark").exists()) == (0, False), done.stderr
