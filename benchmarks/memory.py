"""Resident memory: of the app over ten minutes of training, and the peak of each method's run."""

import sys

from benchmarks.terminal import Terminal
from benchmarks.tools import run
from tttac.learning.settings import SPECS

MINUTES = 10
MINUTES_AT_THE_CALM_PACE = 8
PEAK = """
import resource, sys, tttac
tttac.train(board=sys.argv[1], method=sys.argv[2], seconds=1, device="cpu")
own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
largest_child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print((own + 2 * largest_child) >> 10)  # A3C has two workers.
"""


def peaks(board):
    result = {"MB": f"peak of a run on {board}"}
    for method in SPECS["batch"].methods:
        result[method] = int(run(sys.executable, "-c", PEAK, board, method).output)
    return result


def in_the_app(board):
    """Every tab is opened first. Only 3×3 starts at a calm pace; other boards are at full speed."""
    result = {"MB": f"the app on {board}"}
    with Terminal("--board", board) as app:
        app.answer("l", "Page")
        app.answer("a", "Levels")
        app.answer("t", "running")
        for minute in range(1, MINUTES + 1):
            app.watch(60)
            result[f"{minute} min"] = app.megabytes()
            if board == "3x3" and minute == MINUTES_AT_THE_CALM_PACE:
                app.answer(">", "full speed")
        result["updates"] = app.updates()
    return result


def measure(options):
    for board in options.boards or ("3x3", "15x15:5"):
        yield in_the_app(board)
    yield peaks("20x20:6")
