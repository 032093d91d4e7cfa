"""Simple attacks on `hard`: straight rows, and a list of moves learned by heart."""

import numpy as np

import tttac
from benchmarks.tools import FIRST_SEED
from tttac.game.lines import lines_of
from tttac.game.rules import DIRECTIONS, rules_of

BOARDS = ["5x8:4", "7x7:4", "9x12:4", "15x15:4", "7x9:5", "9x9:5", "10x14:5", "15x15:5", "20x20:5"]
BOARDS += ["9x9:6", "11x15:6", "19x19:6"]


def stretches(board, length):
    """Every straight run of so many cells, in both directions: (length, runs)."""
    runs = []
    for down, right in DIRECTIONS:
        for first in range(board.cells):
            row, column = divmod(first, board.columns)
            last_row = row + down * (length - 1)
            last_column = column + right * (length - 1)
            if last_row < board.rows and 0 <= last_column < board.columns:
                runs.append(first + np.arange(length) * (down * board.columns + right))
    return np.array(runs + [run[::-1] for run in runs]).T


def open_rows(board, seed=FIRST_SEED):
    """Each row of k − 2 that can grow into an open k − 1. The defender's stones lie elsewhere."""
    runs = stretches(board, board.k + 1)
    generator = np.random.default_rng(seed)
    games = np.arange(runs.shape[1])
    keys = generator.random((board.cells, len(games)))
    keys[runs, games] = 2
    positions = np.zeros(keys.shape, np.int8)
    positions[keys.argsort(0)[: board.k - 3], games] = 1
    positions[runs[1 : board.k - 1], games] = -1
    return positions, runs


def unanswered(player):
    """The chance, for each open row, of a move after which one more stone makes two threats."""
    board = player.board
    rules = rules_of(player.board)
    positions, _ = open_rows(board)
    choices = player.choices(positions)
    cells, games = choices.nonzero()
    after = rules.play(positions[:, games], cells)[0]
    counts = lines_of(board).line_counts(after)[board.k - 2].sum(0)
    tries, parents = (counts > 1).nonzero()
    forks = np.zeros(len(games))
    if len(tries):
        threats = lines_of(board).winning_moves(rules.play(after[:, parents], tries)[0])[1]
        forks[parents[threats.sum(0) > 1]] = 1
    return np.bincount(games, forks * choices[cells, games])


def wins_by_rote(player, lists, seed=FIRST_SEED):
    """Whether X wins each game by playing a column of `lists`, passing over taken cells."""
    rules = rules_of(player.board)
    generator = np.random.default_rng(seed)
    games = np.arange(lists.shape[1])
    positions = rules.empty.repeat(len(games), 1)
    wins = np.zeros(len(games), bool)
    while len(games):
        free = positions[lists[:, games], np.arange(len(games))] == 0
        cells = lists[free.argmax(0), games]
        games, positions, cells = (x[..., free.any(0)] for x in (games, positions, cells))
        positions, won, over = rules.play(positions, cells)
        wins[games[won]] = True
        games = games[~over]
        positions = positions[:, ~over]
        if len(games):
            positions, _, over = rules.play(positions, player.move(positions, generator))
            games = games[~over]
            positions = positions[:, ~over]
    return wins


def straight_rows(player):
    """X lays a row from the second cell of each run on, and then tries its first."""
    runs = stretches(player.board, player.board.k + 1)
    return wins_by_rote(player, np.concatenate([runs[1:-1], runs[:1], runs[-1:]]))


def memorised(player, lists=8, replays=100):
    """How often each of some winning lists of moves wins again. A deep search finds the lists."""
    rules = rules_of(player.board)
    generator = np.random.default_rng(FIRST_SEED)
    attacker = tttac.load("hard+200", player.board).player
    shares = []
    while len(shares) < lists:
        position = rules.empty
        moves = []
        over = [False]
        while not over[0] and len(moves) < 60:
            moves.append((attacker, player)[len(moves) % 2].move(position, generator))
            position, won, over = rules.play(position, moves[-1])
        if won[0] and len(moves) % 2:
            shares.append(wins_by_rote(player, np.array(moves[::2]).repeat(replays, 1)).mean())
    return shares


def measure(options):
    for board in options.boards or BOARDS:
        player = tttac.load("hard", board).player
        missed = unanswered(player)
        rows = straight_rows(player)
        yield {
            "board": board,
            "open rows": len(missed),
            "answered, %": f"{100 * (1 - missed.mean()):.2f}",
            "straight rows that win": f"{rows.sum()} of {len(rows)}",
        }
    shares = memorised(tttac.load("hard", "15x15:5").player)
    yield {"board": "15x15:5", "replays won": f"mean {np.mean(shares):.1%}, best {max(shares):.0%}"}
