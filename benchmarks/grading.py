"""Tournaments of many hand-ins, and a step of the environments beside PettingZoo's own game."""

import os
import time
from pathlib import Path

import numpy as np

import tttac
from benchmarks.tools import TTTAC, run, seconds

POLICY = "def policy(position):\n    return [1 + (cell * {0}) % 11 for cell in range(9)]\n"


def timed(what, *arguments, repeats=3):
    """The whole command. Processor time includes its children, and suits a busy machine."""
    before = sum(os.times()[2:4])
    wall = seconds(lambda: run(TTTAC, *arguments), repeats)
    return {"what": what, "seconds": wall, "processor s": (sum(os.times()[2:4]) - before) / repeats}


def tournaments():
    folder = Path(os.environ["TTTAC_HOME"])
    for count in (10, 100):
        files = [folder / f"student{number}.py" for number in range(count)]
        for number, file in enumerate(files):
            file.write_text(POLICY.format(number))
            tttac.load(file).save(file.stem, overwrite=True)
        for kind, entries in (("tables", [folder / "profiles"]), (".py files", files)):
            yield timed(f"tournament of {count} {kind}", "tournament", *entries, "--json")


def turn_by_turn(env, generator):
    steps = 0
    for _ in env.agent_iter():
        seen, _, over, _, _ = env.last()
        env.step(None if over else (seen["action_mask"] * (1 + generator.random(9))).argmax())
        steps += 1
    return steps


def against_an_agent(env, generator):
    steps = 0
    over = False
    while not over:
        over = env.step((env.action_masks() * (1 + generator.random(9))).argmax())[2]
        steps += 1
    return steps


def environments(games=3000):
    """Processor time for a step of random play, with its observation."""
    import gymnasium
    from pettingzoo.classic.tictactoe import tictactoe

    from tttac.envs import aec

    for name, env, play in (
        ("PettingZoo's tictactoe_v3", tictactoe.env(), turn_by_turn),
        ("the same without its wrappers", tictactoe.raw_env(), turn_by_turn),
        ("tttac.envs.aec", aec(), turn_by_turn),
        ("tttac/Game-v0, with the reply", gymnasium.make("tttac/Game-v0"), against_an_agent),
    ):
        generator = np.random.default_rng(0)
        steps = 0
        began = time.process_time()
        for _ in range(games):
            env.reset()
            steps += play(env, generator)
        yield {"what": f"a step of {name}", "µs": 1e6 * (time.process_time() - began) / steps}


def measure(options):
    yield from environments()
    yield from tournaments()
    yield timed("eval minimax --board 4x4", "eval", "minimax", "--board", "4x4")
