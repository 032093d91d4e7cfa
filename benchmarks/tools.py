"""Running and timing things."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

TTTAC = str(Path(sys.executable).with_name("tttac"))
REPOSITORY = Path(__file__).parents[1]
FIRST_SEED = 7000  # Tuning used seeds below 1,000.


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float  # of the command, and of every process that it waited for


def data_folder():
    """Each section has an empty one."""
    return Path(os.environ["TTTAC_HOME"])


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def on_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def _cpu_seconds_of_children():
    times = os.times()
    return times.children_user + times.children_system


def run(*command, stdin=None, pinned=False, **options):
    """Run a command to its end. `options` are those of `subprocess.run`."""
    cpu_before = _cpu_seconds_of_children()
    began = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        input=stdin,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        preexec_fn=on_one_core if pinned else None,
        **options,
    )
    elapsed = time.perf_counter() - began
    return Finished(done.stdout, elapsed, _cpu_seconds_of_children() - cpu_before)


def seconds(job, repeats=5, clock=time.perf_counter):
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        began = clock()
        job()
        times.append(clock() - began)
    return median(times)


def cpu_seconds(job, repeats=1):
    return seconds(job, repeats, time.process_time)


def learning_timed_by_the_cpu():
    """Within this, a run counts CPU time, so other programs cannot take a part of its budget."""
    return patch("time.perf_counter", time.process_time)


def typical(times):
    """The median, where None stands for never."""
    return median(float("inf") if each is None else each for each in times)


def row(what, value, unit="s"):
    return {"what": what, "measured": float(value), "unit": unit}
