"""A review from Python, as a command and in the app, and the variations that the app can try."""

from statistics import median

import numpy as np

import tttac
from benchmarks.terminal import LARGE, LEFT, SMALL, Terminal, key_row, pasted
from benchmarks.tools import FIRST_SEED, TTTAC, row, run, seconds
from tttac.evaluation.match import play_games
from tttac.game.formats.movelist import format_moves

ESCAPE = "\x1b[27u"  # The app waits to see whether anything follows a bare escape character.
VERDICTS = ["best", "good", "inaccuracy", "likely", "mistake", "missed", "blunder", "already"]


def games_of_length(board, length, count, agent="hard"):
    """The moves of the self-played games whose lengths are nearest to `length`, from above."""
    player = tttac.load(agent, board).player
    plies = np.array(play_games(player, player, 200, 2, FIRST_SEED)[1])
    lengths = (plies >= 0).sum(0)
    long_enough = [game for game in lengths.argsort(stable=True) if lengths[game] >= length]
    return [format_moves(plies[:length, game], player.board) for game in long_enough[:count]]


def without_the_app(board, games):
    what = f"{len(games[0].split())} moves on {board}"
    tttac.review(games[0].split()[:2], board=board)  # This imports torch.
    times = [seconds(lambda moves=moves: tttac.review(moves, board=board), 1) for moves in games]
    yield row(f"{what}: tttac.review, median", median(times))
    yield row(f"{what}: tttac.review, slowest", max(times))
    yield row(f"{what}: whole command", run(TTTAC, "review", games[0], "--board", board).seconds)


def in_the_app(board, moves, size):
    """A variation plays the move that the same side made one turn later in the game."""
    names = moves.split()
    length = len(names)
    what = f"{length} moves on {board} at {size[1]}×{size[0]}"
    with Terminal("--board", board, "--agent", "hard", size=size) as app:
        app.watch(3)  # Torch loads in this time.
        first = app.answer(pasted(moves), "Review")
        yield row(f"{what}: from pasting to the first frame of the review", first)
        yield row(f"{what}: from pasting to the end", first + app.answer("", "accuracy"))

        stones = []
        verdicts = []
        steps_back = []
        for ply in range(length - 1, length - 31, -1):
            app.watch(0.13)
            steps_back.append(app.answer(LEFT, f"After move {ply}"))
            if ply % 3 == 0:
                app.watch(0.13)
                stones.append(app.answer(pasted(names[ply + 2]), "Variation"))
                verdict = [f"{names[ply + 2]}: {word}" for word in VERDICTS]
                verdicts.append(stones[-1] + app.answer("", *verdict))
                app.answer(ESCAPE, "After move")
        yield key_row(f"{what}: a step back", steps_back)
        yield row(f"{what}: a variation's move to its stone", 1000 * median(stones), "ms")
        yield row(f"{what}: a variation's move to its verdict", median(verdicts))
        yield row(f"{what}: the slowest of those verdicts", max(verdicts))
        yield app.idle_row(f"a review of {what}")


def measure(_options):
    usual = games_of_length("15x15", 60, count=5)
    yield from without_the_app("15x15", usual)
    yield from without_the_app("20x20:6", games_of_length("20x20:6", 300, count=1, agent="lines"))
    yield from in_the_app("15x15", usual[0], SMALL)
    yield from in_the_app("20x20", games_of_length("20x20", 60, count=1)[0], LARGE)
