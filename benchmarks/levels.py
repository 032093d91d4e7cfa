"""The levels against one another, and `hard` against the line player."""

import tttac
from benchmarks.tools import FIRST_SEED

BOARDS = ["4x5:4", "6x7:4", "9x9:4", "7x8:5", "9x9:5", "11x11:5", "15x15:5"]


def measure(options):
    for agent, rival in (("hard", "lines"), ("hard", "medium"), ("medium", "easy")):
        yield {"score": f"{agent} against {rival}"} | {
            board: tttac.load(agent, board).match(rival, games=400, seed=FIRST_SEED).score
            for board in options.boards or BOARDS
        }
