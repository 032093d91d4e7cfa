"""Running and timing things."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

TTTAC = str(Path(sys.executable).with_name("tttac"))
FIRST_SEED = 7000  # tuning used seeds below 1,000


def on_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run(*command, stdin=None, pinned=False):
    """A command's output, and its wall time."""
    began = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        input=stdin,
        capture_output=True,
        text=True,
        check=True,
        preexec_fn=on_one_core if pinned else None,
    )
    return done.stdout, time.perf_counter() - began


def seconds(job, repeats=5):
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return median(times)


def typical(times):
    """The median, where None stands for never."""
    return median(float("inf") if x is None else x for x in times)
