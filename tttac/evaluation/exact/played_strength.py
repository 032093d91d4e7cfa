"""The strength of an agent as it really plays: sampling if it samples, and sharing its ties."""

from typing import NamedTuple

import numpy as np

from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.greedy_strength import (
    CompleteStrength,
    ExactStrength,
    odds_against_random,
)
from tttac.evaluation.exact.losing_lines import can_lose
from tttac.evaluation.exact.outcome_probabilities import (
    SEATS,
    OutcomeProbabilities,
    TooManyLinesError,
    odds_of,
    seated,
)
from tttac.evaluation.match import play_games
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.solvers.minimax import optimal_moves
from tttac.game.tree import game_tree
from tttac.support.tables import percent

SAMPLED_GAMES = 10_000
"""For each seat, when the lines of play are too many to weigh."""


class InSeat(NamedTuple):
    unbeatable: bool  # always exact
    odds: OutcomeProbabilities  # against a random player
    sampled: bool = False

    def format(self, share: float) -> str:
        return f"~{share:.1%}" if self.sampled else percent(share)

    def format_loss(self) -> str:
        """A sample can miss a rare loss, and must not seem to rule it out."""
        if self.sampled and not self.unbeatable and self.odds.loss < 0.001:
            return "~<0.1%"
        return percent(0) if self.unbeatable else self.format(self.odds.loss)


class Played(NamedTuple):
    seats: list[InSeat]
    optimal: int | None = None
    """The positions in which every move that it might play is optimal, where all are listed."""


def as_played(judged: ExactStrength) -> Played:
    player = judged.player
    if not isinstance(judged, CompleteStrength):
        return Played([_in_seat(player, seat) for seat in SEATS])
    return played_by_table(player.board, player.choices_by(judged.prediction.policy))


def played_by_table(board: Board, choices: NDArray) -> Played:
    """From the probabilities with which it moves in every position."""
    odds = [odds_against_random(game_tree(board), choices, seat) for seat in SEATS]
    optimal = ((choices == 0) | optimal_moves(board)).all(0)
    return Played([InSeat(each.loss == 0, each) for each in odds], int(optimal.sum()))


def _in_seat(player: Player, seat: str) -> InSeat:
    moves = seated(seat, player.choices)
    try:
        odds = odds_of(player.board, moves, seat, player.symmetric, widest=20 * SAMPLED_GAMES)
    except TooManyLinesError:
        return by_real_games(player, seat)
    return InSeat(odds.loss == 0, odds)


def by_real_games(player: Player, seat: str) -> InSeat:
    rival = RandomPlayer(player.board)
    if seat == "x":
        returns = play_games(player, rival, SAMPLED_GAMES, opening=0, seed=0)[0]
    else:
        returns = -play_games(rival, player, SAMPLED_GAMES, opening=0, seed=0)[0]
    odds = OutcomeProbabilities(*(float(np.mean(returns == end)) for end in (1, 0, -1)))
    can_be_beaten = odds.loss > 0 or can_lose(player, seat, player.choices)
    return InSeat(not can_be_beaten, odds, sampled=True)
