"""The other features at a usual size and at a large one, from Python and as a whole command."""

import shutil
from functools import partial

import numpy as np

import tttac
from benchmarks.tools import FIRST_SEED, REPOSITORY, TTTAC, data_folder, run, seconds
from tttac.envs import GameEnv
from tttac.evaluation.exact.mistakes import forced_positions
from tttac.game.formats.notation import format_positions

POLICY = "def policy(position):\n    return [1 + (cell * {0}) % 11 for cell in range(9)]\n"


def timed(what, call=None, command=None, stdin=None):
    """A call is timed the second time, when its imports are done."""
    row = {"what": what}
    if call:
        call()
        row["Python, s"] = seconds(call, 1)
    if command:
        row["command, s"] = run(TTTAC, *command, stdin=stdin).seconds
    return row


def profiles():
    yield timed("--help", command=["--help"])
    agent = tttac.train("small", games=20_000, progress=False).agent
    yield timed("save a profile", partial(agent.save, "small", overwrite=True))
    yield timed("load a profile", partial(tttac.load, "small"))
    for count in 1, 8:
        names = ["small"] * count
        out = data_folder() / "figure.png"
        call = partial(tttac.plot, names, out, overwrite=True)
        yield timed(f"plot of {count}", call, ["plot", *names, "--out", out, "--overwrite"])


def analyses():
    for board in "3x3", "20x20":
        agent = tttac.load("hard", board)
        positions = forced_positions(agent.board, 1000)[0]
        texts = (format_positions(positions, agent.board) * 10)[:1000]
        command = ["analyze", "hard", "-", "--board", board, "--json"]
        call = partial(agent.analyze, texts)
        yield timed(f"analyze {len(texts):,} on {board}", call, command, "\n".join(texts))
    call = partial(tttac.load("easy").estimators, "." * 9)
    yield timed("estimators of the empty board", call, ["estimators", "easy", "." * 9])


def evaluations():
    for board in "3x3", "4x4":
        call = tttac.load("hard", board).evaluate
        yield timed(f"exact evaluation on {board}", call, ["eval", "hard", "--board", board])
    for board in "9x9", "20x20":
        call = partial(tttac.load("hard", board).match, "lines")
        yield timed(f"200 games on {board}", call, ["eval", "hard", "--board", board])
    model = REPOSITORY / "examples" / "model.py"
    for board in "3x3", "20x20":
        call = partial(tttac.check, model, board=board)
        yield timed(f"check a Model on {board}", call, ["check", model, "--board", board])


def tournaments():
    profile = data_folder() / "profiles" / "small.safetensors"
    for count in 30, 300:
        folder = data_folder() / f"{count} profiles"
        folder.mkdir()
        for number in range(count):
            shutil.copy(profile, folder / f"entry{number}.safetensors")
        call = partial(tttac.tournament, [folder])
        yield timed(f"tournament of {count} profiles", call, ["tournament", folder, "--json"])
    for count in 10, 100:
        files = [data_folder() / f"student{number}.py" for number in range(count)]
        for number, file in enumerate(files):
            file.write_text(POLICY.format(number))
        yield timed(f"tournament of {count} .py files", command=["tournament", *files, "--json"])


def play_steps(env, generator):
    env.reset()
    for _ in range(1000):
        legal = np.flatnonzero(env.action_masks())
        _, _, over, _, _ = env.step(generator.choice(legal))
        if over:
            env.reset()


def environments():
    for board in "3x3", "20x20":
        call = partial(play_steps, GameEnv(board, "hard"), np.random.default_rng(FIRST_SEED))
        yield timed(f"1,000 steps against hard on {board}", call)


def measure(_options):
    for part in profiles, analyses, evaluations, tournaments, environments:
        yield from part()
