"""Each level against the one below it, and `hard` against the line player."""

from itertools import pairwise

import tttac
from benchmarks.tools import FIRST_SEED
from tttac.storage.names import LADDER

BOARDS = ["4x5:4", "6x7:4", "9x9:4", "7x8:5", "9x9:5", "11x11:5", "15x15:5", "20x20:5"]


def measure(options):
    for rival, agent in [("lines", "hard"), *pairwise(LADDER)]:
        row = {"score": f"{agent} against {rival}"}
        games = 100 if agent == "level10" else 400
        for board in options.boards or BOARDS:
            row[board] = tttac.load(agent, board).match(rival, games=games, seed=FIRST_SEED).score
        yield row
