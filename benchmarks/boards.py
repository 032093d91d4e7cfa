"""Strength on larger boards after a fresh, timed run on the CPU, with no search at play time."""

import numpy as np
import pyspiel

import tttac
from benchmarks.tools import FIRST_SEED
from tttac.game.record import Record
from tttac.storage.levels import level_file

BOARDS = ["4x4", "5x5:4", "6x6:4", "7x8:5", "9x9:5", "11x11:5", "12x14:5", "13x13:5", "15x15:5"]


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


def one_board(board, options):
    seeds = min(options.seeds, 5)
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
    agent = tttac.train(board=board, seed=FIRST_SEED, seconds=60, device="cpu").agent
    match = agent.match("lines", games=1000, seed=FIRST_SEED)
    row = {
        "learning, s": 60,
        "lines": f"{match.wins} / {match.draws} / {match.losses}",
        "score": match.score,
        "±": match.margin,
    }
    if options.release and agent.board.k == 5 and agent.board.cells > 120:
        rival = tttac.load(options.release / "tttac/storage/bundled/k5-hard-large.safetensors")
        hard = tttac.load(level_file("hard", agent.board), board)  # as a profile, it never varies
        for name, ours in {"against the release's hard": agent, "hard against it": hard}.items():
            row[name] = ours.match(rival, games=1000, seed=FIRST_SEED).score
    if options.mcts:
        row["MCTS-1000"] = against_mcts(agent.player, 1000, options.mcts)
    return row


def measure(options):
    for board in options.boards or BOARDS:
        yield {"board": board} | one_board(board, options)
