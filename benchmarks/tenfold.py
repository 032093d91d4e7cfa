"""Each feature at its usual size and at about ten times that, from Python and as a command."""

import os
import shutil
from functools import partial
from pathlib import Path

import numpy as np

import tttac
import tttac.envs
from benchmarks.tools import FIRST_SEED, TTTAC, run, seconds
from tttac.evaluation.match import play_games
from tttac.game.formats.movelist import format_moves

EXAMPLES = Path(__file__).parents[1] / "examples"


def row(what, call, *arguments):
    """The call is timed the second time, once its imports are done."""
    call()
    timed = {"what": what, "Python, s": seconds(call, 1)}
    return timed | ({"command, s": run(TTTAC, *arguments)[1]} if arguments else {})


def a_game(board, length):
    """The moves of a game that is still going on after so many."""
    player = tttac.load("lines", board).player
    plies = np.array(play_games(player, player, 30, 2, FIRST_SEED)[1])
    moves = plies[:length, np.flatnonzero(plies[length] >= 0)[0]]
    return format_moves(moves, player.board)


def checks():
    for file, board in ("loss.py", "3x3"), ("model.py", "3x3"), ("model.py", "20x20"):
        call = partial(tttac.check, EXAMPLES / file, board=board)
        yield row(f"check {file} on {board}", call, "check", EXAMPLES / file, "--board", board)


def tournaments(home):
    trained = tttac.train("small", games=20_000).agent.save("small", overwrite=True)
    large = tttac.load("hard", "9x9").save("large")
    for profile, board, count in (trained, "3x3", 30), (trained, "3x3", 300), (large, "9x9", 4):
        (folder := home / f"{count} entries").mkdir()
        for number in range(count):
            shutil.copy(profile, folder / f"entry{number}.safetensors")
        call = partial(tttac.tournament, [folder], board)
        what = f"tournament of {count} on {board}"
        yield row(what, call, "tournament", folder, "--board", board, "--json")


def searches():
    for board, budget in ("15x15", 400), ("15x15", 4000), ("20x20", 4000):
        name, moves = f"hard+{budget}", a_game(board, 4)
        call = partial(tttac.load(name, board).search, moves)
        yield row(f"{name} on {board}", call, "analyze", name, moves, "--board", board)


def reviews():
    for board, length in ("15x15", 30), ("20x20:6", 300):
        moves = a_game(board, length)
        call = partial(tttac.review, moves, board=board)
        yield row(f"review of {length} moves on {board}", call, "review", moves, "--board", board)


def plots(home):
    for count in 1, 8:
        names, out = ["small"] * count, home / "figure.png"
        call = partial(tttac.plot, names, out, overwrite=True)
        yield row(f"plot of {count}", call, "plot", *names, "--out", out, "--overwrite")


def matches():
    for board in "9x9", "20x20":
        call = partial(tttac.load("hard", board).match, "lines")
        yield row(f"200 games on {board}", call, "eval", "hard", "--board", board)


def steps(env, generator):
    env.reset(seed=FIRST_SEED)
    for _ in range(1000):
        free = np.flatnonzero(env.action_masks())
        if env.step(free[generator.integers(len(free))])[2]:
            env.reset()


def environments():
    import gymnasium

    for board, opponent in (
        ("3x3", "hard"),
        ("20x20", "random"),
        ("9x9", "hard"),
        ("20x20", "lines"),
    ):
        env = gymnasium.make("tttac/Game-v0", board=board, opponent=opponent)
        call = partial(steps, env, np.random.default_rng(FIRST_SEED))  # new games each time
        yield row(f"1,000 steps on {board} against {opponent}", call)


def measure(_options):
    home = Path(os.environ["TTTAC_HOME"])
    for part in checks(), tournaments(home), searches(), reviews(), plots(home), matches():
        yield from part
    yield from environments()
