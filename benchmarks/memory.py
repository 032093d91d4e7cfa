"""Resident memory: of the app while it trains flat out, and the peak of each method's run."""

import sys

from benchmarks.terminal import Terminal
from benchmarks.tools import run
from tttac.learning.settings import SPECS
from tttac.training.choosing import choose_settings

PEAK = """
import resource, sys, tttac
tttac.train(board=sys.argv[1], method=sys.argv[2], batch=sys.argv[3], seconds=1, device="cpu")
own, child = (resource.getrusage(who).ru_maxrss for who in (0, resource.RUSAGE_CHILDREN))
print((own + 2 * child) >> 10)  # A3C has two workers
"""


def peaks():
    for board in ("9x9:5", "20x20:6"):
        for device in ("cpu", "cuda"):
            row = {"MB, on board": f"{board}, with the batch for {device}"}
            for method in SPECS["batch"].methods:
                batch = choose_settings({"board": board, "method": method}, device).batch
                row[method] = int(run(sys.executable, "-c", PEAK, board, method, batch)[0])
            yield row


def measure(_options):
    yield from peaks()
    for board, minutes in (("3x3", 10), ("15x15", 2)):
        row = {"MB, on board": board}
        with Terminal("--board", board) as app:
            app.answer("t", "running")
            app.watch(0.5)
            app.answer("+" * 12, "flat out")
            for minute in range(1, minutes + 1):
                app.watch(60)
                row[f"{minute} min"] = app.process.memory_info().rss >> 20
        yield row
