"""A public library as it comes: OpenSpiel's tabular Q-learning, in self-play."""

import numpy as np
from clock import POSITIONS, TREE, options, race
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from open_spiel.python.rl_environment import Environment

from tttac.game.formats.notation import switch_view

chosen = options()
np.random.seed(chosen.seed)
environment = Environment("tic_tac_toe")
learners = [QLearner(seat, num_actions=9) for seat in (0, 1)]


def one_game():
    moment = environment.reset()
    while not moment.last():
        decision = learners[moment.current_player()].step(moment)
        moment = environment.step([decision.action])
    for learner in learners:
        learner.step(moment)


# A learner files its Q under the text of an observation: planes for free cells, O and X.
KEYS = [
    str([float(stone == plane) for plane in (0, -1, 1) for stone in stones])
    for stones in switch_view(TREE.positions).T.tolist()
]


def table():
    scores = np.zeros(POSITIONS.shape)
    for index, key in enumerate(KEYS):
        for cell, q in learners[0 if TREE.x_to_move[index] else 1]._q_values.get(key, {}).items():
            scores[index, cell] = q
    return scores


race(one_game, table, chosen.budget, goal="unbeatable")
