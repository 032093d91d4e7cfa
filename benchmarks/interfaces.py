"""How quickly the real app answers on a pseudo-terminal, and what it uses when it is idle."""

import json
import shutil
import signal
import time
from statistics import median

import tttac
from benchmarks.terminal import DOWN, ENTER, LARGE, LEFT, RIGHT, SMALL, UP, Terminal, key_row
from benchmarks.tools import TTTAC, data_folder, row, run

# Each of these pairs a key with a text that the key brings to the screen.
OVERLAYS = [
    ("h", caption) for caption in ("value after", "advantage", "perfect play", "search:", "policy:")
]
PAGES = [
    ("i", title)
    for title in ("has learned", "step by step", "gets wrong", "About this run", "against itself")
]
DIALS = [(RIGHT, "n = 4"), (LEFT, "n = 3"), (DOWN * 2 + LEFT, "0.85"), (RIGHT + UP * 2, "› n")]
AGENTS = [(DOWN, "summary"), (UP, "summary")]
TABS = [("l", "Page"), ("a", "Enter plays"), ("t", "Strength"), ("p", "Moves")]
THINKING = "makes it move now"


def move_and_undo(board):
    """A move is timed until the agent's reply is on the screen."""
    return [("5" if board == "3x3" else ENTER, "›2 O"), ("u", " 2 O")]


def launch(board):
    move, _undo = move_and_undo(board)
    frames = []
    replies = []
    for _ in range(5):
        with Terminal("--board", board) as app:
            frames.append(app.launch_seconds)
            replies.append(app.launch_seconds + app.answer(*move))
    yield row(f"launch to the first frame, {board}", median(frames))
    yield row(f"launch to the agent's first reply, {board}", median(replies))


def share_of_the_command_line(app, board, seconds=6):
    """The app's updates per second at full speed, divided by those of `tttac train`."""
    app.watch(1)
    first = app.updates()
    began = time.perf_counter()
    app.watch(seconds)
    in_app = (app.updates() - first) / (time.perf_counter() - began)
    app.answer(" ", "paused")
    train = TTTAC, "train", "timed", "--overwrite", "--board", board, "--seconds", seconds
    trained = json.loads(run(*train, "--json").output)
    app.answer(" ", "running")
    return in_app / (trained["updates"] / trained["train_seconds"])


def every_tab(board, size):
    where = f"{board} at {size[1]}×{size[0]}"
    with Terminal("--board", board, size=size) as app:
        moves = move_and_undo(board)
        app.latencies(moves, presses=2)  # The first reply on a large board waits for torch.
        yield key_row(f"Play, {where}", app.latencies(moves) + app.latencies(OVERLAYS))
        yield app.idle_row(f"Play, {where}")

        app.answer("t", "update")
        if board == "3x3":
            app.answer("c", "quick run")
            app.answer(">", "full speed")
        share = share_of_the_command_line(app, board)
        yield row(f"training at full speed, {where}", 100 * share, "% of tttac train")
        yield key_row(f"Train at full speed, {where}", app.latencies(PAGES))
        app.answer(" ", "paused")
        yield app.idle_row(f"Train paused, {where}")

        app.answer("l", "Page")
        yield app.idle_row(f"Lab, {where}")
        if board == "3x3":
            yield key_row(f"Lab, {where}", app.latencies(DIALS))
        app.answer("a", "Levels")
        yield app.idle_row(f"Agents, {where}")
        yield key_row(f"Agents, {where}", app.latencies(AGENTS))
        app.answer("p", "Moves")
        yield key_row(f"switching tabs, {where}", app.latencies(TABS))

        app.answer("t", "Strength")
        app.answer(" ", "running")
        yield row(f"quitting while it trains, {where}", app.seconds_to_end("q"))


def while_torch_loads():
    with Terminal("--board", "15x15", "--agent", "hard") as app:
        times = app.latencies(OVERLAYS, presses=12)
    return row("the slowest key while torch loads", 1000 * max(times), "ms")


def during_a_search():
    with Terminal("--board", "15x15", "--agent", "hard+60s") as app:
        app.answer(ENTER, THINKING)
        app.watch(2)
        yield row("the slowest key during a search", 1000 * max(app.latencies(OVERLAYS)), "ms")
        yield row("Space, which ends the search", 1000 * app.answer(" ", "Your move"), "ms")
        app.answer(DOWN + DOWN + DOWN + ENTER, THINKING)
        app.watch(1)
        yield row("SIGTERM during a search", app.seconds_to_end(signal.SIGTERM))


def many_profiles(count=1000):
    path = tttac.load("medium").save("copy")
    for number in range(1, count):
        shutil.copy(path, path.with_stem(f"copy {number}"))
    with Terminal(TTTAC_HOME=str(data_folder())) as app:
        app.watch(2)
        return row(f"opening Agents with {count:,} profiles", app.answer("a", "copy 1"))


def measure(_options):
    for board in "3x3", "15x15", "20x20":
        yield from launch(board)
    for board, size in ("3x3", SMALL), ("3x3", LARGE), ("20x20", SMALL), ("20x20", LARGE):
        yield from every_tab(board, size)
    yield while_torch_loads()
    yield from during_a_search()
    yield many_profiles()
