"""Finding out whether a player answers the same each time. A user's code may draw at random."""

import numpy as np

from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Player
from tttac.agent.search.player import SearchPlayer
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.rules import rules_of

_GAMES = 8
_REPEATS = 2
_DRAWS = 16


class AnswersVaryError(Exception):
    """A player gave two different answers for one position."""


def is_repeatable(player: Player) -> bool:
    """Whether it answers the same twice, in a sample of positions from all stages of the game."""
    if isinstance(player, SearchPlayer):
        return not player.budget.timed and is_repeatable(player.base)
    plies = player.board.cells if player.may_vary else 2
    positions = _positions_of_random_games(player.board, plies)
    return np.array_equal(player.choices(positions), player.choices(positions))


def is_repeatable_everywhere(player: Player, positions: NDArray) -> bool:
    """`is_repeatable`, and for a user's code also in every one of these positions."""
    if not is_repeatable(player):
        return False
    if not player.may_vary:
        return True
    choices = player.choices(positions)
    return all(np.array_equal(choices, player.choices(positions)) for _ in range(_REPEATS))


def repeated_choices(player: Player, positions: NDArray) -> NDArray:
    """Its choices. A user's code is asked again, and must give the same ones."""
    choices = player.choices(positions)
    if player.may_vary:
        # With few positions, a single repeat would often give the same moves by chance.
        repeats = max(_DRAWS // positions.shape[1], 1)
        again = player.choices(np.tile(positions, repeats))
        if not np.array_equal(again, np.tile(choices, repeats)):
            raise AnswersVaryError
    return choices


def average_choices(player: Player, positions: NDArray) -> NDArray:
    """An estimate of how often a player whose answers vary plays each move."""
    total = np.zeros(positions.shape, np.float32)
    for _ in range(_DRAWS):
        total += player.choices(positions)
    return total / _DRAWS


def _positions_of_random_games(board: Board, plies: int) -> NDArray:
    rules = rules_of(board)
    random = RandomPlayer(board)
    generator = np.random.default_rng(0)
    positions = rules.empty.repeat(_GAMES, 1)
    seen: list[NDArray] = []
    while positions.size and len(seen) < plies:
        seen.append(positions)
        positions, _, over = rules.play(positions, random.move(positions, generator))
        positions = positions.compress(~over, 1)
    return np.concatenate(seen, 1)
