"""A match between two players. It is computed exactly where possible, and otherwise played."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.outcome_probabilities import (
    SEATS,
    MoveWeights,
    TooManyLinesError,
    any_move,
    outcomes_of,
    seated,
)
from tttac.evaluation.repeatability import AnswersVaryError, repeated_choices
from tttac.evaluation.repeatability import is_repeatable as is_repeatable
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of
from tttac.support.progress import report

OPENING = 2
"""Random moves that open a game, so that players who never vary do not repeat one game."""
_MOST_MOVES = 1000  # With more moves in one ply, computing a match costs more than playing it.


@dataclass(frozen=True)
class Match:
    """In an exact match the counts are the expected ones, rounded."""

    wins: int
    draws: int
    losses: int
    score: float
    """A draw scores a half."""
    margin: float
    """Half a 95% interval of the score."""

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def exact(self) -> bool:
        return self.margin == 0


def usual_opening(board: Board) -> int:
    return 0 if board.classic else OPENING


def play_games(
    x: Player, o: Player, games: int, opening: int, seed: int, leg: int = 0
) -> tuple[NDArray, list[NDArray]]:
    """X's return in each game, and the cells played, ply by ply (−1 once a game is over).

    The first `opening` moves are random, and depend on the seed alone. The others depend on `leg`
    too, which is 0 for the first half of a match and 1 for the second.
    """
    rules = rules_of(x.board)
    generator = np.random.default_rng([seed, 0, leg])
    positions = rules.empty.repeat(games, 1)
    running = np.arange(games)  # the games that have not ended
    returns = np.zeros(games, int)
    record = []
    for ply in range(x.board.cells):
        share_done = max(1 - len(running) / games, ply / x.board.cells)
        report((leg + share_done) / 2)
        mover = x if ply % 2 == 0 else o
        if ply < opening:
            cells = RandomPlayer(x.board).move(positions, np.random.default_rng([seed, 1, ply]))
        else:
            cells = mover.move(positions, generator)
        record.append(np.full(games, -1))
        record[-1][running] = cells
        positions, won, over = rules.play(positions, cells)
        returns[running[won]] = 1 if ply % 2 == 0 else -1
        positions = positions.compress(~over, 1)
        running = running[~over]
        if not running.size:
            break
    return returns, record


def play_as(seat: str, player: Player, rival: Player, games: int) -> tuple[NDArray, list[NDArray]]:
    """`play_games` from the empty board, with the returns of the player in the given seat."""
    if seat == "x":
        return play_games(player, rival, games, opening=0, seed=0)
    returns, record = play_games(rival, player, games, opening=0, seed=0)
    return -returns, record


def margin_of(as_x: NDArray, as_o: NDArray, paired: bool) -> float:
    """Half a 95% interval of the mean of the points from both seats.

    The two games of an opening are not independent, so each pair counts as one sample. The
    interval allows for three unseen samples of the opposite result, as in the "rule of three".
    Without them, a player that won every game would have a margin of 0.
    """
    points = np.append(as_x, as_o)
    score = float(points.mean())
    pairs = len(as_x)
    deviations = as_x - score
    deviations[: len(as_o)] += as_o - score
    largest_deviation = max(score, 1 - score)
    unseen_deviation = largest_deviation * (2 if paired else 1)
    variance_of_sum = float(deviations @ deviations) * pairs / max(pairs - 1, 1)
    variance_of_sum += 3 * unseen_deviation**2
    return min(1.96 * math.sqrt(variance_of_sum) / len(points), largest_deviation)


def play_match(player: Player, rival: Player, games: int, opening: int, seed: int = 0) -> Match:
    """Half the games in each seat, with each random opening played from both sides."""
    as_x, _ = play_games(player, rival, (games + 1) // 2, opening, seed)
    as_o = np.zeros(0, int)
    if games > 1:
        rivals_returns, _ = play_games(rival, player, games // 2, opening, seed, leg=1)
        as_o = -rivals_returns
    returns = np.append(as_x, as_o)
    wins = int(np.sum(returns == 1))
    draws = int(np.sum(returns == 0))
    losses = int(np.sum(returns == -1))
    margin = margin_of((as_x + 1) / 2, (as_o + 1) / 2, paired=opening > 0)
    return Match(wins, draws, losses, (wins + draws / 2) / games, margin)


def after_opening(player: Player, opening: int) -> MoveWeights:
    """How it really moves, in games that begin with random moves."""

    def moves(positions: NDArray) -> NDArray:
        in_opening = np.count_nonzero(positions[:, 0]) < opening
        return any_move(positions) if in_opening else repeated_choices(player, positions)

    return moves


def compute_match(player: Player, rival: Player, games: int, opening: int) -> Match:
    """What `play_match` gives on average."""
    board = player.board
    most_moves = math.inf if board.listable else _MOST_MOVES
    games_as = {"x": (games + 1) // 2, "o": games // 2}
    expected = np.zeros(3)  # wins, draws and losses
    for seat in SEATS:
        moves = seated(seat, after_opening(player, opening), after_opening(rival, opening))
        outcomes = outcomes_of(board, moves, seat, most_moves=most_moves)
        expected += games_as[seat] * np.array(outcomes)
    score = round(float(expected @ [1, 0.5, 0]) / games, 12)

    # Round down, and then round the largest remainders up, so that the counts add up to `games`.
    counts = expected.astype(int)
    by_remainder = np.argsort(counts - expected)
    counts[by_remainder[: games - counts.sum()]] += 1
    wins, draws, losses = counts.tolist()
    return Match(wins, draws, losses, score, margin=0.0)


def match_between(player: Player, rival: Player, games: int, opening: int, seed: int) -> Match:
    """Exact if that is possible, and else played."""
    if is_repeatable(player) and is_repeatable(rival):
        with suppress(TooManyLinesError, AnswersVaryError):
            return compute_match(player, rival, games, opening)
    return play_match(player, rival, games, opening, seed)
