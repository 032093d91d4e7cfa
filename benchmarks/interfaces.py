"""How quickly the app, the command line and Python answer."""

import json
import shutil
from statistics import median

import numpy as np

import tttac
from benchmarks.terminal import DOWN, LEFT, RIGHT, UP, Terminal
from benchmarks.tools import TTTAC, run, seconds
from tttac.game.board import CLASSIC
from tttac.game.formats.notation import format_positions
from tttac.game.tree import game_tree

MOVES = [("\r", "Last: O"), ("u", "Agent's last")]
OVERLAYS = [
    ("h", text)
    for text in ("value after", "advantage", "perfect play", "search:", "hints off", "policy:")
]
DETAILS = [("v", f"[{name}]") for name in ("update", "mistakes", "charts")]
TABS = [("l", "Dials"), ("a", "Enter plays"), ("t", "Strength"), ("p", "Moves")]


def row(what, value, unit="s"):
    return {"what": what, "measured": float(value), "unit": unit}


def slowest_twentieth(what, times):
    return row(f"key to frame, 95th percentile: {what}", 1000 * np.percentile(times, 95), "ms")


def the_app(board, size):
    where = f"{board} at {size[1]}×{size[0]}"
    headless = json.loads(
        run(TTTAC, "train", "x", "--overwrite", "--board", board, "--seconds", 8, "--json")[0]
    )
    with Terminal("--board", board, size=size, fresh=True) as app:
        yield slowest_twentieth(f"Play, {where}", app.latencies(MOVES) + app.latencies(OVERLAYS))
        yield row(f"idle in Play, {where}", 100 * app.cpu_share(), "% of a core")
        app.answer("t", "running")
        app.watch(0.5)
        app.answer("+" * 12, "flat out")
        share = app.updates_per_second() / (headless["updates"] / headless["train_seconds"])
        yield row(f"training flat out, {where}", 100 * share, "% of headless")
        yield slowest_twentieth(f"Train flat out, {where}", app.latencies(DETAILS))
        app.answer(" ", "paused")
        yield row(f"paused in Train, {where}", 100 * app.cpu_share(), "% of a core")
        if board == "3x3":
            app.answer("l", "Dials")
            dials = [
                (RIGHT, "n = 4"),
                (LEFT, "n = 3"),
                (UP + LEFT, "γ = 0.85"),
                (RIGHT + DOWN, "γ = 0.9\x1b"),
            ]
            yield slowest_twentieth(f"Lab, {where}", app.latencies(dials))
            app.answer("a", "Levels")
            yield slowest_twentieth(
                f"Agents, {where}", app.latencies([(DOWN, "seed="), (UP, "seed=")])
            )
        app.answer("p", "Moves")
        yield slowest_twentieth(f"switching tabs, {where}", app.latencies(TABS))
        app.answer("t", "running")
    yield row(f"quit while training, {where}", app.quit)


def measure(_options):
    launches, replies = [], []
    for _ in range(9):
        with Terminal(fresh=True) as app:
            launches.append(app.launch)
            replies.append(app.launch + app.answer("5", "Last: O"))
    yield row("launch to the board and its heatmap", median(launches))
    yield row("launch to the agent's first reply", median(replies))
    for board, size in (("3x3", (24, 80)), ("3x3", (48, 160)), ("15x15", (24, 80))):
        yield from the_app(board, size)

    agent = tttac.train("first").agent
    texts = format_positions(game_tree(CLASSIC).positions, CLASSIC)
    yield row("Python: analyze 4,520 positions", seconds(lambda: agent.analyze(texts)))
    piped = seconds(lambda: run(TTTAC, "analyze", "first", "-", "--json", stdin="\n".join(texts)))
    yield row("analyze - on 4,520 positions, whole command", piped)
    path = agent.save("first", overwrite=True)
    for command in ("--version", "--help", "profiles list"):
        yield row(command, seconds(lambda command=command: run(TTTAC, *command.split()), 9))
    for copy in range(998):
        shutil.copy(path, path.with_stem(f"copy {copy}"))
    yield row("profiles list, 1,000 profiles", seconds(lambda: run(TTTAC, "profiles", "list"), 9))
    with Terminal() as app:
        yield row("Agents tab, 1,000 profiles", app.answer("a", "copy 1"))
