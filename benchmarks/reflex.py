"""What the reflex is worth: the same run with and without it, and the reflex with no training."""

from dataclasses import replace

import numpy as np

import tttac
from benchmarks.tools import FIRST_SEED
from tttac.evaluation.agents import Agent
from tttac.evaluation.exact.mistakes import forced_positions
from tttac.storage.checkpoint import Checkpoint
from tttac.training.choosing import choose_settings

UPDATES = {"6x6:4": 1000, "11x11:5": 1500}


def strength(agent):
    positions, right, _ = forced_positions(agent.board, 10_000, FIRST_SEED)
    moves = agent.player.predict(positions).policy.argmax(0)
    return {
        "against lines": agent.match("lines", games=600, seed=FIRST_SEED).score,
        "wins and blocks missed, %": float(100 * (~right[moves, range(len(moves))]).mean()),
    }


def measure(options):
    for board in options.boards or UPDATES:
        run = {"board": board, "seed": FIRST_SEED, "schedule": UPDATES.get(board, 1000)}
        blank = Checkpoint.new(choose_settings(run)).complete()
        primed = replace(blank, weights=blank.weights | {"reflex": np.full(2, 0.01, np.float32)})
        yield {"board": board, "agent": "untrained, reflex"} | strength(Agent.of("blank", primed))
        for reflex in ("on", "off"):
            agent = tttac.train(reflex=reflex, device="cpu", progress=False, **run).agent
            yield {"board": board, "agent": f"trained, reflex {reflex}"} | strength(agent)
