"""Child processes, with jobs too small to need torch."""

import multiprocessing
import os
import signal
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from tttac.experiments.pool import on_own_cores
from tttac.support.errors import UserError
from tttac.support.processes import Child
from tttac.support.signals import STOP_SIGNALS


@pytest.fixture
def one_core():
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("no CPU affinity here")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    yield
    os.sched_setaffinity(0, allowed)


def collect(jobs, into):
    with closing(on_own_cores(jobs, 1)) as updates:
        for results in updates:
            into |= results
    return into


def test_a_job_lost_with_its_process_is_run_again(one_core, tmp_path):
    def die_once(mark):
        if not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    jobs = {"before": os.getpid, "killed": partial(die_once, tmp_path / "mark"), "after": os.getpid}
    results = collect(jobs, {})
    assert results.keys() == jobs.keys()
    assert results["before"] != results["after"]


def test_a_job_that_always_kills_its_process_ends_the_race(one_core):
    results = {}
    with pytest.raises(UserError, match="died twice"):
        collect({"good": partial(abs, -1), "bad": partial(os._exit, 1)}, results)
    assert results == {"good": 1}


def test_processes_are_counted_by_affinity(one_core):
    with closing(on_own_cores(dict.fromkeys(range(4), os.getpid), 1)) as updates:
        next(updates)
        assert len(multiprocessing.active_children()) == 1
    assert not multiprocessing.active_children()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_child_ignores_stop_signals_from_its_start():
    child = Child("echo", lambda pipe: pipe.send(pipe.recv()))
    (process,) = multiprocessing.active_children()
    for number in STOP_SIGNALS:
        os.kill(process.pid, number)
    child.send(Path("alive"))
    assert child.receive() == Path("alive")
    child.close()
    assert not signal.pthread_sigmask(signal.SIG_BLOCK, [])
