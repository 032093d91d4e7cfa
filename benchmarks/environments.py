"""The CPU time of one step of random play on 3×3, with its observation, beside PettingZoo's."""

import time

import gymnasium
import numpy as np
from pettingzoo.classic.tictactoe import tictactoe

from tttac.envs import aec

GAMES = 3000


def random_move(legal, generator):
    return (legal * (1 + generator.random(9))).argmax()


def turn_by_turn(env, generator):
    steps = 0
    for _ in env.agent_iter():
        observation, _, over, _, _ = env.last()
        env.step(None if over else random_move(observation["action_mask"], generator))
        steps += 1
    return steps


def against_an_agent(env, generator):
    steps = 0
    over = False
    while not over:
        _, _, over, _, _ = env.step(random_move(env.action_masks(), generator))
        steps += 1
    return steps


def measure(_options):
    for name, env, play_a_game in (
        ("PettingZoo's tictactoe_v3", tictactoe.env(), turn_by_turn),
        ("the same without its wrappers", tictactoe.raw_env(), turn_by_turn),
        ("tttac.envs.aec", aec(), turn_by_turn),
        ("tttac/Game-v0, with the reply", gymnasium.make("tttac/Game-v0"), against_an_agent),
    ):
        generator = np.random.default_rng(0)
        steps = 0
        began = time.process_time()
        for _ in range(GAMES):
            env.reset()
            steps += play_a_game(env, generator)
        yield {"a step of": name, "µs": 1e6 * (time.process_time() - began) / steps}
