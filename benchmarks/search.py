"""The search, the review and the engine: speed, punctuality, memory and strength."""

import subprocess
import time
import tracemalloc
from statistics import median

import numpy as np

import tttac
from benchmarks.interfaces import row
from benchmarks.tools import FIRST_SEED, TTTAC
from tttac.evaluation.review.judging import review
from tttac.game.record import Record


def a_game(board):
    """`medium` against `hard`."""
    record, generator = Record(board), np.random.default_rng(FIRST_SEED)
    players = {"X": tttac.load("medium", board).player, "O": tttac.load("hard", board).player}
    while not record.over:
        record.play(int(players[record.mover].move(record.position[:, None], generator)[0]))
    return record


def timed(board):
    player, rates, times = tttac.load("hard+0.3s", board).player, [], []
    record = a_game(player.board)
    for position in record.positions[:-1][:30]:
        began = time.perf_counter()
        result = player.search(position)
        times.append(time.perf_counter() - began)
        rates.append(result.positions / times[-1])
    yield row(f"search on {board}, median", median(rates), "positions/s")
    yield row(f"longest move of hard+0.3s on {board}", max(times))
    reports = []
    began = time.perf_counter()
    review(
        player.base,
        record.positions,
        record.moves,
        progress=lambda _: reports.append(time.perf_counter()),
    )
    yield row(f"review of {record.ply} moves on {board}: first verdicts", reports[0] - began)
    yield row(f"review of {record.ply} moves on {board}: all", time.perf_counter() - began)


def engine():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([TTTAC, "engine"], **pipes) as brain:
        for what, text in (
            ("launch to OK", "START 20"),
            ("first move, limit 0.3 s", "INFO timeout_turn 300\nBEGIN"),
        ):
            began = time.perf_counter()
            print(text, file=brain.stdin, flush=True)
            brain.stdout.readline()
            yield row(f"engine on 20x20: {what}", time.perf_counter() - began)


def memory():
    agent = tttac.load("hard+150000", "9x9")
    agent.base.analyze("e5")
    tracemalloc.start()
    agent.search("e5")
    yield row("peak of hard+150000 on 9x9", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
    tracemalloc.stop()


def measure(options):
    for name in "easy", "easy+1", "easy+5", "easy+50":
        yield row(f"{name} on 3x3", tttac.load(name).evaluate()["optimal"], "optimal of 4,520")
    for board in "9x9", "15x15", "20x20":
        yield from timed(board)
    yield from engine()
    match = tttac.load("hard+200", "15x15").match("hard", games=40, seed=FIRST_SEED)
    yield row("hard+200 against hard on 15x15, 40 games", 100 * match.score, "%")
    yield from memory()
