"""This version beside another, which --release FOLDER names. Both use their default settings.

The versions take turns on one core, and are driven only through the public interface.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from statistics import median

import tttac
from benchmarks.terminal import Terminal
from benchmarks.tools import FIRST_SEED, REPOSITORY, TTTAC, data_folder, on_one_core, run, seeds

# Both versions time their learning with `perf_counter`. When that reads the CPU time, other
# programs on the machine cannot take a part of a run's minute.
TRAINER = """
import json, sys, time
time.perf_counter = time.process_time
import tttac
for line in sys.stdin:
    trained = tttac.train(device="cpu", **json.loads(line))
    print(json.dumps({"seconds": trained.train_seconds, "updates": trained.updates}), flush=True)
"""
LARGE_BOARD = "15x15:5"
GAMES_FOR_AN_UPDATE = 500  # This takes a second or two.
MATCH_GAMES = 1000


class Version:
    def __init__(self, name, source):
        self.name = name
        self.source = source.resolve()
        self.home = data_folder() / name
        self.environment = os.environ | {
            "PYTHONPATH": str(self.source),
            "TTTAC_HOME": str(self.home),
        }

    @contextmanager
    def trainer(self):
        """Yield a function that trains in a process of this version, which stays open."""
        with subprocess.Popen(
            [sys.executable, "-c", TRAINER],
            cwd=self.source,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=on_one_core,
        ) as process:

            def train(**settings):
                print(json.dumps(settings), file=process.stdin, flush=True)
                return json.loads(process.stdout.readline())

            yield train

    def whole_command(self, seed):
        command = TTTAC, "train", f"seed{seed}", "--until", "perfect", "--seed", seed
        return run(*command, pinned=True, env=self.environment).seconds

    def first_frame(self, board):
        with Terminal("--board", board, PYTHONPATH=str(self.source)) as app:
            return app.launch_seconds


def compared(what, pairs):
    release, this = (median(figures) for figures in zip(*pairs, strict=True))
    return {"what": what, "release": release, "this": this, "this ÷ release": this / release}


def speed(versions, seed_count):
    with ExitStack() as stack:
        trainers = [stack.enter_context(version.trainer()) for version in versions]
        pairs = []
        for seed in seeds(seed_count):
            pairs.append([train(seed=seed, until="perfect")["seconds"] for train in trainers])
        yield compared("learning to perfect on 3x3, s", pairs)

        pairs = []
        for seed in seeds(min(seed_count, 5)):
            settings = {"board": LARGE_BOARD, "games": GAMES_FOR_AN_UPDATE, "seed": seed}
            runs = [train(**settings) for train in trainers]
            pairs.append([each["seconds"] / each["updates"] for each in runs])
        yield compared(f"an update on {LARGE_BOARD}, s", pairs)

    pairs = [[version.whole_command(seed) for version in versions] for seed in seeds(seed_count)]
    yield compared("train --until perfect, whole command, s", pairs)
    for board in "3x3", LARGE_BOARD:
        pairs = [[version.first_frame(board) for version in versions] for _ in range(seed_count)]
        yield compared(f"the first frame on {board}, s", pairs)


def strength(versions, seed):
    """This version plays every match, since it opens the profiles of both."""
    name = f"minute{seed}"
    updates = []
    agents = []
    for version in versions:
        with version.trainer() as train:
            updates.append(train(name=name, board=LARGE_BOARD, seconds=60, seed=seed)["updates"])
        agents.append(tttac.load(version.home / "profiles" / f"{name}.safetensors"))

    what = f"a minute on {LARGE_BOARD}, seed {seed}"
    yield compared(f"{what}: updates", [updates])
    for rival in "lines", "hard":
        matches = [agent.match(rival, games=MATCH_GAMES, seed=FIRST_SEED) for agent in agents]
        yield compared(f"{what}: score against {rival}", [[match.score for match in matches]])
    release, this = agents
    score = this.match(release, games=MATCH_GAMES, seed=FIRST_SEED).score
    yield compared(f"{what}: score against each other", [[1 - score, score]])


def measure(options):
    if options.release is None:
        sys.exit("give --release FOLDER, with another version's source in it")
    versions = [Version("release", options.release), Version("this", REPOSITORY)]
    if options.seeds:
        yield from speed(versions, options.seeds)
    for seed in seeds(options.slow_seeds):
        yield from strength(versions, seed)
