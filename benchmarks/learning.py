"""Time to unbeatable and to perfect on 3×3, beside the baselines: one core, interleaved."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import tttac
from benchmarks.tools import FIRST_SEED, TTTAC, run, typical

OURS = Path(__file__).parent / "racers" / "tttac_a2c.py"
SLOW_SEEDS = 3  # for the racers that use up their 30 s


def measure(options):
    racers = {
        "tttac": (OURS, "--budget", 10),
        "tttac, one-hot input": (OURS, "--budget", 10, "--inputs", "one-hot"),
        "pgx_a2c": (options.peers / "pgx_a2c.py", "--budget", 10),
        "openspiel_q": (options.peers / "openspiel_q.py", "--budget", 30),
        "maskable_ppo": (OURS.with_name("maskable_ppo.py"), "--budget", 30),
    }
    results, whole = defaultdict(list), defaultdict(list)
    for seed in range(FIRST_SEED, FIRST_SEED + options.seeds):
        for name, command in racers.items():
            if command[2] == 30 and len(results[name]) == SLOW_SEEDS:
                continue
            output, wall = run(sys.executable, "-B", *command, "--seed", seed, pinned=True)
            results[name].append(json.loads(output))
            if name == "pgx_a2c":
                whole[name].append(wall)
        command = TTTAC, "train", f"seed{seed}", "--seed", seed, "--until", "perfect"
        whole["tttac"].append(run(*command, pinned=True)[1])
    medians = {
        name: {
            goal: typical(x[f"{goal}_s"] for x in results[name])
            for goal in ("unbeatable", "perfect")
        }
        | ({"command": typical(whole[name])} if whole[name] else {})
        for name in racers
    }
    for name, times in medians.items():
        ratios = {f"{goal} ÷ tttac": time / medians["tttac"][goal] for goal, time in times.items()}
        optimal = {"optimal": int(typical(x.get("optimal", 0) for x in results[name]))}
        yield {"racer": name} | {f"{goal}, s": x for goal, x in times.items()} | ratios | optimal

    hundred = [tttac.train(seed=FIRST_SEED + n, until="perfect") for n in range(100)]
    perfect = sum(trained.reached == "perfect" for trained in hundred)
    slowest = max(trained.train_seconds for trained in hundred)
    yield {"racer": f"tttac, slowest of 100 seeds ({perfect} perfect)", "perfect, s": slowest}
