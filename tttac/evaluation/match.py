"""One player against another: computed where every line can be followed, and else played."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.outcome_probabilities import (
    SEATS,
    Moves,
    TooManyLinesError,
    any_move,
    odds_of,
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
_WIDEST = 1000  # moves in a ply; with more, computing a match costs more than playing it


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

    The first `opening` moves are random, and depend on the seed alone; the rest on `leg` too.
    """
    rules, generator = rules_of(x.board), np.random.default_rng([seed, 0, leg])
    positions, running = rules.empty.repeat(games, 1), np.arange(games)
    returns, record = np.zeros(games, int), []
    for ply in range(x.board.cells):
        report((leg + max(1 - len(running) / games, ply / x.board.cells)) / 2)
        if ply < opening:
            cells = RandomPlayer(x.board).move(positions, np.random.default_rng([seed, 1, ply]))
        else:
            cells = (x, o)[ply % 2].move(positions, generator)
        record.append(np.full(games, -1))
        record[-1][running] = cells
        positions, won, over = rules.play(positions, cells)
        returns[running[won]] = -1 if ply % 2 else 1
        positions, running = positions.compress(~over, 1), running[~over]
        if not running.size:
            break
    return returns, record


def margin_of(as_x: NDArray, as_o: NDArray, paired: bool) -> float:
    """Half a 95% interval of the mean of the points from both seats.

    The two games of an opening are not independent, so each pair counts as one sample. Three
    imagined upsets keep a sweep from looking certain, as in the "rule of three".
    """
    points = np.append(as_x, as_o)
    score = float(points.mean())
    surprises = as_x - score
    surprises[: len(as_o)] += as_o - score
    furthest = max(score, 1 - score)
    upset = furthest * (2 if paired else 1)
    spread = float(surprises @ surprises) * len(as_x) / max(len(as_x) - 1, 1) + 3 * upset**2
    return min(1.96 * math.sqrt(spread) / len(points), furthest)


def play_match(player: Player, rival: Player, games: int, opening: int, seed: int = 0) -> Match:
    """Half the games in each seat, with each random opening played from both sides."""
    as_x = play_games(player, rival, (games + 1) // 2, opening, seed)[0]
    as_o = -play_games(rival, player, games // 2, opening, seed, 1)[0] if games > 1 else as_x[:0]
    wins, draws, losses = (int((np.append(as_x, as_o) == end).sum()) for end in (1, 0, -1))
    margin = margin_of((as_x + 1) / 2, (as_o + 1) / 2, paired=opening > 0)
    return Match(wins, draws, losses, (wins + draws / 2) / games, margin)


def after_opening(player: Player, opening: int) -> Moves:
    """How it really moves, in games that begin with random moves."""

    def moves(positions: NDArray) -> NDArray:
        in_opening = np.count_nonzero(positions[:, 0]) < opening
        return any_move(positions) if in_opening else repeated_choices(player, positions)

    return moves


def compute_match(player: Player, rival: Player, games: int, opening: int) -> Match:
    """What `play_match` gives on average."""
    board, expected = player.board, np.zeros(3)
    widest = math.inf if board.listable else _WIDEST
    for seat, count in zip(SEATS, ((games + 1) // 2, games // 2), strict=True):
        moves = seated(seat, after_opening(player, opening), after_opening(rival, opening))
        expected += count * np.array(odds_of(board, moves, seat, widest=widest))
    counts = expected.astype(int)
    counts[np.argsort(counts - expected)[: games - counts.sum()]] += 1  # the largest remainders
    wins, draws, losses = counts.tolist()
    return Match(wins, draws, losses, round(float(expected @ [1, 0.5, 0]) / games, 12), 0.0)


def match_between(player: Player, rival: Player, games: int, opening: int, seed: int) -> Match:
    """Exact if that is possible, and else played."""
    if is_repeatable(player) and is_repeatable(rival):
        with suppress(TooManyLinesError, AnswersVaryError):
            return compute_match(player, rival, games, opening)
    return play_match(player, rival, games, opening, seed)
