"""Strength on larger boards after a new, timed run on the CPU. The agents do not search."""

import numpy as np
import pyspiel

import tttac
from benchmarks.tools import FIRST_SEED, learning_timed_by_the_cpu, seeds
from tttac.game.record import Record

BOARDS = ["4x4", "6x6:4", "7x8:5", "9x9:5", "15x15:5"]
GAMES = 1000


def game_against_mcts(player, simulations, seed):
    """The player's return against OpenSpiel's MCTS with random rollouts. Even seeds play X."""
    board = player.board
    game = pyspiel.load_game("mnk", {"m": board.columns, "n": board.rows, "k": board.k})
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, rollouts, 2, simulations, 1000, True, seed, False)
    generator = np.random.default_rng(seed)
    state = game.new_initial_state()
    record = Record(board)
    seat = seed % 2
    while not state.is_terminal():
        if state.current_player() == seat:
            cell = int(player.move(record.position[:, None], generator)[0])
        else:
            cell = bot.step(state)
        state.apply_action(cell)
        record.play(cell)
    return state.returns()[seat]


def train(board, seed, seconds):
    with learning_timed_by_the_cpu():
        return tttac.train(board=board, seed=seed, seconds=seconds, device="cpu", progress=False)


def solved_board(board, seed_count):
    runs = [train(board, seed, seconds=10) for seed in seeds(seed_count)]
    milestones = [run.agent.checkpoint.history.milestones.get("unbeatable") for run in runs]
    return {
        "seeds that end unbeatable": f"{sum(bool(run.reached) for run in runs)} of {seed_count}",
        "slowest to unbeatable, s": max(each.seconds if each else np.inf for each in milestones),
    }


def unsolved_board(board, mcts_games):
    trained = train(board, FIRST_SEED, seconds=60)
    row = {"updates": trained.updates}
    for rival in "lines", "hard":
        match = trained.agent.match(rival, games=GAMES, seed=FIRST_SEED)
        row[rival] = f"{match.wins} / {match.draws} / {match.losses}"
        row[f"score against {rival}"] = match.score
    if mcts_games:
        returns = [game_against_mcts(trained.agent.player, 1000, n) for n in range(mcts_games)]
        row["MCTS-1000"] = " / ".join(str(returns.count(outcome)) for outcome in (1, 0, -1))
    return row


def measure(options):
    for board in options.boards or BOARDS:
        if board == "4x4":
            yield {"board": board} | solved_board(board, min(options.seeds, 3))
        else:
            yield {"board": board} | unsolved_board(board, options.mcts)
