"""Strength on larger boards after a fresh, timed run on the CPU, with no search at play time."""

import numpy as np
import pyspiel

import tttac
from benchmarks.tools import FIRST_SEED
from tttac.analysis.mistakes import forced_positions
from tttac.game.record import Record

BOARDS = ["4x4", "5x5:4", "5x7:4", "6x6:4", "5x8:4", "7x8:5", "7x9:5", "8x8:5", "9x9:5", "15x15:5"]


def against_mcts(player, simulations, games):
    """Won / drawn / lost against OpenSpiel's MCTS with random rollouts, half in each seat."""
    board, results = player.board, []
    game = pyspiel.load_game("mnk", {"m": board.columns, "n": board.rows, "k": board.k})
    for seed in range(games):
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(game, rollouts, 2, simulations, 1000, True, seed, False)
        state, record, generator = (
            game.new_initial_state(),
            Record(board),
            np.random.default_rng(seed),
        )
        while not state.is_terminal():
            ours = state.current_player() == seed % 2
            cell = (
                int(player.move(record.position[:, None], generator)[0])
                if ours
                else bot.step(state)
            )
            state.apply_action(cell)
            record.play(cell)
        results.append(state.returns()[seed % 2])
    return " / ".join(str(results.count(outcome)) for outcome in (1, 0, -1))


def one_board(board, seeds):
    if board == "4x4":
        runs = [
            tttac.train(board=board, seed=FIRST_SEED + n, seconds=10, device="cpu")
            for n in range(seeds)
        ]
        first = [x.agent.checkpoint.history.milestones.get("unbeatable") for x in runs]
        slowest = max(when.seconds if when else np.inf for when in first)
        ends = sum(x.reached == "unbeatable" for x in runs)
        return {
            "learning, s": 10,
            "note": f"{ends}/{seeds} seeds end unbeatable; all first by {slowest:.2f} s",
        }
    gomoku = board == "15x15:5"
    budget = 300 if gomoku else 60
    agent = tttac.train(board=board, seed=FIRST_SEED, seconds=budget, device="cpu").agent
    match = agent.match("lines", seed=FIRST_SEED)
    positions, right, _ = forced_positions(agent.board, 10_000, FIRST_SEED)
    moves = agent.player.think(positions).policy.argmax(0)
    row = {
        "learning, s": budget,
        "lines": f"{match.wins} / {match.draws} / {match.losses}",
        "score": match.score,
        "±": match.margin,
        "score in 2,000": agent.match("lines", games=2000, seed=FIRST_SEED + 1).score,
        "wins and blocks missed": f"{(~right[moves, range(len(moves))]).sum()} of {len(moves)}",
    }
    games = {1000: 20, 10_000: 2} if gomoku else {1000: 200, 10_000: 40}  # MCTS is slow
    return row | {f"MCTS-{n}": against_mcts(agent.player, n, games[n]) for n in games}


def measure(options):
    for board in options.boards or BOARDS:
        yield {"board": board} | one_board(board, options.seeds)
