"""Every method on 3×3 with its defaults, to the end of its schedule."""

import numpy as np

import tttac
from benchmarks.tools import FIRST_SEED, typical
from tttac.learning.settings import METHODS


def measure(options):
    for method in METHODS:
        seeds = min(options.seeds, 2) if method == "textbook" else options.seeds
        runs = [tttac.train(method=method, seed=FIRST_SEED + n) for n in range(seeds)]
        row = {
            "method": method,
            "seeds": seeds,
            "schedule, s": typical(x.train_seconds for x in runs),
        }
        for goal in ("unbeatable", "perfect"):
            reached = [x.agent.checkpoint.history.milestones.get(goal) for x in runs]
            times = [when and when.seconds for when in reached]
            row[f"{goal}, s"] = typical(times)
            row[f"slowest {goal}, s"] = max(time or np.inf for time in times)
        row["games to perfect"] = typical(when and when.games for when in reached)
        row["end perfect"] = sum(x.reached == "perfect" for x in runs)
        row["end optimal"] = int(typical(x.history["optimal"][-1] for x in runs))
        row["worst X vs random"] = min(float(x.history["return_vs_random_as_x"][-1]) for x in runs)
        yield row | {"critic error": float(typical(x.history["critic_error"][-1] for x in runs))}
