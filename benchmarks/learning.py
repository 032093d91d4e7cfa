"""The time to unbeatable and to perfect on 3×3. The racers take turns on one core."""

import json
import sys
from collections import defaultdict

import tttac
from benchmarks.tools import REPOSITORY, TTTAC, run, seeds, typical

RACERS = REPOSITORY / "benchmarks" / "racers"
GOALS = "unbeatable", "perfect"


def race(options):
    """Return each racer's results, with one dict for each seed."""
    quick = {
        "tttac": [RACERS / "tttac_a2c.py"],
        "tttac, one-hot input": [RACERS / "tttac_a2c.py", "--inputs", "one-hot"],
        "pgx_a2c": [options.peers / "pgx_a2c.py"],
    }
    slow = {
        "openspiel_q": [options.peers / "openspiel_q.py"],
        "maskable_ppo": [RACERS / "maskable_ppo.py"],
    }
    results = defaultdict(list)
    for racers, seed_count in (quick, options.seeds), (slow, options.slow_seeds):
        for seed in seeds(seed_count):
            for name, command in racers.items():
                arguments = "--budget", 30, "--seed", seed
                finished = run(sys.executable, "-B", *command, *arguments, pinned=True)
                result = json.loads(finished.output)
                if name == "pgx_a2c":
                    result["command_s"] = finished.seconds
                if name == "tttac":
                    train = TTTAC, "train", f"seed{seed}", "--seed", seed, "--until", "perfect"
                    result["command_s"] = run(*train, pinned=True).seconds
                results[name].append(result)
    return results


def slowest_of_a_hundred():
    runs = [tttac.train(seed=seed, until="perfect", progress=False) for seed in seeds(100)]
    perfect = sum(trained.reached == "perfect" for trained in runs)
    slowest = max(trained.train_seconds for trained in runs)
    return {"racer": f"tttac, the slowest of 100 seeds ({perfect} perfect)", "perfect, s": slowest}


def measure(options):
    results = race(options)
    for name, runs in results.items():
        row = {"racer": name}
        for what in (*GOALS, "command"):
            key = f"{what}_s"
            if key in runs[0]:
                seconds = typical(each[key] for each in runs)
                row[f"{what}, s"] = seconds
                row[f"{what} ÷ tttac"] = seconds / typical(each[key] for each in results["tttac"])
        row["optimal"] = int(typical(each.get("optimal", 0) for each in runs))
        yield row
    yield slowest_of_a_hundred()
