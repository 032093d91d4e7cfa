"""The clock and the judge that every racer shares. Run a racer with --seed and --budget."""

import argparse
import json
import time

import numpy as np

from tttac.agent.player import Player, Prediction
from tttac.evaluation.exact.greedy_strength import CompleteStrength
from tttac.game.board import CLASSIC
from tttac.game.tree import game_tree

TREE = game_tree(CLASSIC)
POSITIONS = TREE.positions.T  # (4520, 9): +1 for the side to move


class Scored(Player):
    """A racer's scores for every position, as something that the product's judge can read."""

    def __init__(self, scores):
        super().__init__(CLASSIC)
        self.__dict__["scores"] = np.where(TREE.played, np.asarray(scores).T, -np.inf)

    def _predict(self, positions):
        raise NotImplementedError

    def predict_all(self, tree):
        return Prediction(self.scores, np.zeros(tree.size))


def options(**extra):
    parser = argparse.ArgumentParser()
    for name, default in {"seed": 0, "budget": 60.0, **extra}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args()


def race(learn, scores, budget, goal="perfect"):
    """Call `learn` until the goal, counting its CPU time alone.

    The policy is judged after each 5 ms of learning, or each 1% of the time so far if that is more.
    """
    spent = 0.0
    result = {"unbeatable_s": None, "perfect_s": None}
    while spent < budget and result[f"{goal}_s"] is None:
        interval = max(0.005, spent / 100)
        began = time.process_time()
        while (elapsed := time.process_time() - began) < interval:
            learn()
        spent += elapsed
        judged = CompleteStrength(Scored(scores()))
        reached = judged.reached
        result["optimal"] = judged.optimal
        if reached and result["unbeatable_s"] is None:
            result["unbeatable_s"] = spent
        if reached == "perfect":
            result["perfect_s"] = spent
    print(json.dumps(result))
