"""The Play tab on a pseudo-terminal: its first frames, keys under load, and the ways out."""

import os
import signal
import tempfile
import time
from contextlib import contextmanager
from statistics import median

import pexpect

from benchmarks.terminal import Terminal

THINKING = "makes it move now"
GOMOKU = "h8 i9 g7 i7 i8 g8 h9 j7 h7 h6 h10 h11 f7 e7 g9 f10 e9 d9 f9 j9 f8 g5 f6 f5 e8 d7 d8 c8"


@contextmanager
def fresh(*arguments):
    """With no game to resume."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["TTTAC_HOME"] = home
        terminal = Terminal(*arguments)
        try:
            yield terminal
        finally:
            terminal.app.close(force=True)


def row(what, seconds):
    return {"what": what, "ms": 1000 * seconds}


def first_frames(board):
    frames, stones, replies = [], [], []
    for _ in range(5):
        with fresh("--board", board, "--agent", "hard") as app:
            began = time.perf_counter()
            frames.append(app.launch)
            stones.append(app.answer("\r", ["is thinking", "Last: O"]))
            if app.app.after == "is thinking":
                app.answer("", "Last: O")
            replies.append(app.launch + time.perf_counter() - began)
    yield row(f"{board}: launch to the board", median(frames))
    yield row(f"{board}: a move at once, to its stone", median(stones))
    yield row(f"{board}: launch to the agent's reply", median(replies))


def way_out(way):
    with fresh("--board", "15x15", "--agent", "hard+60s") as app:
        app.answer("\r", THINKING)
        app.watch(3)
        began = time.perf_counter()
        app.app.send(way) if isinstance(way, str) else app.app.kill(way)
        app.app.expect(pexpect.EOF)
        return time.perf_counter() - began


def measure(_options):
    for board in ("3x3", "15x15"):
        yield from first_frames(board)
    sampling = [("m", "always samples"), ("]", "Arrows")]
    with fresh("--board", "15x15", "--agent", "hard") as app:
        yield row("slowest key while torch loads", max(app.latencies(sampling, 20)))
        paste = f"\x1b[200~{GOMOKU}\x1b[201~"
        yield row("paste of 28 moves to the first review", app.answer(paste, "Review"))
    with fresh("--board", "15x15", "--agent", "hard+60s") as app:
        app.answer("\r", THINKING)
        app.watch(3)
        overlays = [
            ("h", x)
            for x in ("value after", "advantage", "perfect play", "search:", "hints off", "policy:")
        ]
        yield row("slowest key during a search", max(app.latencies(overlays)))
        yield row("move now", app.answer(" ", "Your move"))
    for name, way in {"q": "q", "Ctrl+C": "\x03", "SIGTERM": signal.SIGTERM}.items():
        yield row(f"{name} during a search", way_out(way))
