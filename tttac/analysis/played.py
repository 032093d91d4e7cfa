"""The strength of an agent as it really plays: sampling if it samples, and sharing its ties."""

from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.defeat import can_lose
from tttac.analysis.exact import Complete, Exhaustive, odds_against_random
from tttac.analysis.match import play_games
from tttac.analysis.odds import SEATS, Odds, TooManyLinesError, odds_of, seated
from tttac.analysis.reference import RandomPlayer
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.solver import optimal_moves
from tttac.game.tree import whole_game
from tttac.tables import percent

SAMPLED_GAMES = 10_000
"""For each seat, when the lines of play are too many to weigh."""


class InSeat(NamedTuple):
    unbeatable: bool  # always exact
    odds: Odds  # against a random player
    sampled: bool = False

    def spell(self, share: float) -> str:
        return f"~{share:.1%}" if self.sampled else percent(share)

    def spell_loss(self) -> str:
        """A sample can miss a rare loss, and must not seem to rule it out."""
        if self.sampled and not self.unbeatable and self.odds.loss < 0.001:
            return "~<0.1%"
        return percent(0) if self.unbeatable else self.spell(self.odds.loss)


class Played(NamedTuple):
    seats: list[InSeat]
    optimal: int | None = None
    """The positions in which every move that it might play is optimal, where all are listed."""


def as_played(judged: Exhaustive) -> Played:
    player = judged.player
    if not isinstance(judged, Complete):
        return Played([_in_seat(player, seat) for seat in SEATS])
    return played_by_table(player.board, player.choices_by(judged.opinion.policy))


def played_by_table(board: Board, choices: Host) -> Played:
    """From the probabilities with which it moves in every position."""
    odds = [odds_against_random(whole_game(board), choices, seat) for seat in SEATS]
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
    odds = Odds(*(float(np.mean(returns == end)) for end in (1, 0, -1)))
    can_be_beaten = odds.loss > 0 or can_lose(player, seat, player.choices)
    return InSeat(not can_be_beaten, odds, sampled=True)
