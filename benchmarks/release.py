"""This version beside another, given by --release FOLDER, turn about on one core.

Both are driven through the public interface alone.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.tools import FIRST_SEED, on_one_core

SERVER = """
import json, sys, tttac
for line in sys.stdin:
    trained = tttac.train(device="cpu", **json.loads(line))
    print(json.dumps([trained.train_seconds, trained.updates]), flush=True)
"""
GAMES = {"4x4": 3000, "9x9:5": 300, "15x15:5": 150}  # about a second's worth
SAME_NETWORK = {"inputs": "per-cell", "rounds": 0, "batch": 32, "contempt": 0, "abandon": 0}


def started(folder, *command, **more):
    return subprocess.Popen(
        [sys.executable, *command],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=on_one_core,
        **more,
    )


def asked(server, **settings):
    print(json.dumps(settings), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())


def whole_command(folder, *arguments):
    began = time.perf_counter()
    started(folder, "-m", "tttac", *arguments).communicate()
    return time.perf_counter() - began


def row(what, pairs):
    release, ours = (1000 * median(times) for times in zip(*pairs, strict=True))
    return {"milliseconds": what, "release": release, "this": ours, "ratio": ours / release}


def measure(options):
    if options.release is None:
        sys.exit("give --release FOLDER, with another version's source in it")
    folders = options.release.resolve(), Path(__file__).parents[1]
    seeds = range(FIRST_SEED, FIRST_SEED + options.seeds)
    with ExitStack() as stack:
        servers = [
            stack.enter_context(started(x, "-c", SERVER, stdin=subprocess.PIPE)) for x in folders
        ]
        times = [[asked(x, seed=seed, until="perfect")[0] for x in servers] for seed in seeds]
        yield row("to perfect on 3x3", times)
        for board, games in GAMES.items():
            run = {"board": board, "games": games} | (SAME_NETWORK if board != "4x4" else {})
            runs = [[asked(x, seed=seed, **run) for x in servers] for seed in seeds[:5]]
            yield row(f"an update on {board}", [[s / n for s, n in pair] for pair in runs])
    train = "--overwrite", "--until", "perfect", "--seed"
    yield row(
        "train --until perfect, whole command",
        [[whole_command(x, "train", "x", *train, str(n)) for x in folders] for n in seeds],
    )
    analyze = "analyze", "medium", "X........"
    yield row(
        "analyze, whole command", [[whole_command(x, *analyze) for x in folders] for _ in seeds]
    )
