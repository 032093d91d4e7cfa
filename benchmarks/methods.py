"""Every method on 3×3 with its default settings, to the end of its schedule."""

import tttac
from benchmarks.tools import learning_timed_by_the_cpu, seeds, typical
from tttac.learning.settings import METHODS


def summary(runs):
    milestones = [run.agent.checkpoint.history.milestones.get("perfect") for run in runs]
    return {
        "seeds": len(runs),
        "perfect, s": typical(milestone and milestone.seconds for milestone in milestones),
        "games to perfect": typical(milestone and milestone.games for milestone in milestones),
        "schedule, s": typical(run.train_seconds for run in runs),
        "end perfect": sum(run.reached == "perfect" for run in runs),
        "end optimal": int(typical(run.history["optimal"][-1] for run in runs)),
        "worst X vs random": min(float(run.history["return_vs_random_as_x"][-1]) for run in runs),
        "critic error": float(typical(run.history["critic_error"][-1] for run in runs)),
    }


def measure(options):
    for method in METHODS:
        count = options.slow_seeds if method == "textbook" else options.seeds
        with learning_timed_by_the_cpu():
            runs = [tttac.train(method=method, seed=seed, progress=False) for seed in seeds(count)]
        row = {"method": method} | summary(runs)
        if method == "a3c":  # Its workers are other processes, whose CPU time is not counted.
            del row["perfect, s"], row["schedule, s"]
        yield row
