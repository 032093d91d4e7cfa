"""Each of the Lab's experiments, on seeds that its settings were not chosen with."""

import os
import time

import tttac
from benchmarks.tools import FIRST_SEED
from tttac.experiments.catalogue import EXPERIMENTS


def measure(options):
    for name in EXPERIMENTS:
        before = os.times()
        began = time.perf_counter()
        result = tttac.compare(experiment=name, seed=FIRST_SEED)
        yield {
            "experiment": name,
            "wall, s": time.perf_counter() - began,
            "CPU, s": sum(os.times()[:4]) - sum(before[:4]),
            "finding": result.finding,
        }
