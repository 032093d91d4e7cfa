"""Strength by playing games, for boards that cannot be solved."""

import math
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.reference import RandomPlayer
from tttac.game.arrays import Host
from tttac.game.rules import rules_of


class Match(NamedTuple):
    wins: int
    draws: int
    losses: int

    @property
    def games(self) -> int:
        return sum(self)

    @property
    def score(self) -> float:
        """A draw scores a half."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def margin(self) -> float:
        """Half a 95% interval. An added win and loss keep a clean sweep from looking certain."""
        games = self.games + 2
        mean = (self.wins + 1 + self.draws / 2) / games
        variance = (self.wins + 1 + self.draws / 4) / games - mean**2
        return 1.96 * math.sqrt(variance / games)


def play_games(
    x: Player, o: Player, games: int, opening: int, seed: int
) -> tuple[Host, list[Host]]:
    """X's return in each game, and the cells played, ply by ply (−1 once a game is over).

    The first `opening` moves are random, and depend on the seed alone.
    """
    rules, generator = rules_of(x.board), np.random.default_rng(seed)
    positions, running = rules.empty.repeat(games, 1), np.arange(games)
    returns, record = np.zeros(games, int), []
    for ply in range(x.board.cells):
        player = RandomPlayer(x.board) if ply < opening else (x, o)[ply % 2]
        cells = player.move(positions, generator)
        record.append(np.full(games, -1))
        record[-1][running] = cells
        positions, won, over = rules.play(positions, cells)
        returns[running[won]] = -1 if ply % 2 else 1
        positions, running = positions.compress(~over, 1), running[~over]
        if not running.size:
            break
    return returns, record


def play_match(player: Player, rival: Player, games: int, opening: int, seed: int = 0) -> Match:
    """Half the games in each seat, with each random opening played from both sides."""
    returns = play_games(player, rival, (games + 1) // 2, opening, seed)[0]
    if games > 1:
        returns = np.append(returns, -play_games(rival, player, games // 2, opening, seed)[0])
    return Match(*(int((returns == outcome).sum()) for outcome in (1, 0, -1)))
