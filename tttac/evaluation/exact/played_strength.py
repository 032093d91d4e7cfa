"""The strength of an agent as it really plays: by sampling, or at random among tied moves."""

from typing import NamedTuple

import numpy as np

from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.greedy_strength import (
    CompleteStrength,
    ExactStrength,
)
from tttac.evaluation.exact.losing_lines import can_lose
from tttac.evaluation.exact.outcome_probabilities import (
    SEATS,
    OutcomeProbabilities,
    TooManyLinesError,
    outcomes_against_random,
    outcomes_of,
    seated,
)
from tttac.evaluation.match import play_as
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.solvers.minimax import optimal_moves
from tttac.game.tree import game_tree
from tttac.support.tables import percent

SAMPLED_GAMES = 10_000
"""The games played in each seat, when there are too many lines of play to follow them all."""


class StrengthInSeat(NamedTuple):
    unbeatable: bool  # always exact
    outcomes: OutcomeProbabilities  # against a random player
    sampled: bool = False

    def format(self, share: float) -> str:
        return f"~{share:.1%}" if self.sampled else percent(share)

    def format_loss(self) -> str:
        """A sample can miss a rare loss, and must not seem to rule it out."""
        if self.sampled and not self.unbeatable and self.outcomes.loss < 0.001:
            return "~<0.1%"
        return percent(0) if self.unbeatable else self.format(self.outcomes.loss)


class PlayedStrength(NamedTuple):
    seats: list[StrengthInSeat]
    optimal: int | None = None
    """The positions in which every move that it might play is optimal, where all are listed."""


def as_played(judged: ExactStrength) -> PlayedStrength:
    player = judged.player
    if not isinstance(judged, CompleteStrength):
        return PlayedStrength([_in_seat(player, seat) for seat in SEATS])
    return played_by_table(player.board, player.choices_by(judged.prediction.policy))


def played_by_table(board: Board, choices: NDArray) -> PlayedStrength:
    """From the probabilities with which it moves in every position."""
    seats = []
    for seat in SEATS:
        outcomes = outcomes_against_random(game_tree(board), choices, seat)
        seats.append(StrengthInSeat(outcomes.loss == 0, outcomes))
    optimal = ((choices == 0) | optimal_moves(board)).all(0)
    return PlayedStrength(seats, int(optimal.sum()))


def _in_seat(player: Player, seat: str) -> StrengthInSeat:
    moves = seated(seat, player.choices)
    try:
        outcomes = outcomes_of(
            player.board, moves, seat, player.symmetric, most_moves=20 * SAMPLED_GAMES
        )
    except TooManyLinesError:
        return estimated_in_seat(player, seat)
    return StrengthInSeat(outcomes.loss == 0, outcomes)


def estimated_in_seat(player: Player, seat: str) -> StrengthInSeat:
    """From real games against a random player."""
    returns, _ = play_as(seat, player, RandomPlayer(player.board), SAMPLED_GAMES)
    outcomes = OutcomeProbabilities(
        win=float(np.mean(returns == 1)),
        draw=float(np.mean(returns == 0)),
        loss=float(np.mean(returns == -1)),
    )
    can_be_beaten = outcomes.loss > 0 or can_lose(player, seat, player.choices)
    return StrengthInSeat(not can_be_beaten, outcomes, sampled=True)
