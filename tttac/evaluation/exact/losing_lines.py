"""Finding a whole game that an agent can lose, or proving that there is none."""

from dataclasses import replace

import numpy as np

from tttac.agent.baselines import LinePlayer, MinimaxPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.outcome_probabilities import MoveWeights, is_turn_of, seated
from tttac.evaluation.match import play_as
from tttac.game.arrays import NDArray
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of
from tttac.game.tree import Ply, plies
from tttac.support.progress import report

_GAMES_TO_TRY = 48


def greedy_moves(player: Player, ties: bool = False) -> MoveWeights:
    """Its likeliest move: the first on a tie, or with `ties` all that rounding could make first."""

    def moves(positions: NDArray) -> NDArray:
        policy = player.predict(positions).policy
        if ties:
            return np.asarray(policy >= (1 - 1e-5) * policy.max(0))
        return np.asarray(rules_of(player.board).cell_index == policy.argmax(0))

    return moves


def _plies_until_defeat(
    player: Player, seat: str, own_moves: MoveWeights, up_to_symmetry: bool
) -> list[Ply] | None:
    """The plies down to the first in which the other side can win."""
    board = player.board
    moves = seated(seat, own_moves)
    empty = rules_of(board).empty
    if isinstance(player, MinimaxPlayer):  # It has millions of lines, but its value tells.
        x_wins = player.predict(empty).value[0] > 0
        if not (x_wins and seat == "o"):
            return None

    def follow_while_it_can_lose(positions: NDArray) -> NDArray:
        free = int(np.count_nonzero(positions[:, 0] == 0))
        report(1 - free / board.cells)
        if is_turn_of(seat, positions):
            return np.asarray(moves(positions) > 0)
        # The other side needs an open line that it can fill in the moves that it has left.
        moves_left = (free + 1) // 2
        fewest_stones = max(board.k - moves_left, 0)
        can_win = lines_of(board).open_lines(positions)[fewest_stones : board.k].any((0, 1))
        return np.asarray(moves(positions) & can_win)

    path = []
    for ply in plies(board, empty, follow_while_it_can_lose, up_to_symmetry):
        path.append(ply)
        if not is_turn_of(seat, ply.positions) and ply.wins.any():
            return path
    return None


def can_lose(player: Player, seat: str, own_moves: MoveWeights) -> bool:
    """Whether any line beats a player that keeps to these moves of its own."""
    return _plies_until_defeat(player, seat, own_moves, up_to_symmetry=player.symmetric) is not None


def _defeating_line(player: Player, seat: str, own_moves: MoveWeights) -> list[int] | None:
    # Merging symmetric positions proves quickly that there is none, but cannot give the moves.
    if player.symmetric and not can_lose(player, seat, own_moves):
        return None
    path = _plies_until_defeat(player, seat, own_moves, up_to_symmetry=False)
    if not path:
        return None
    # Go back from the winning move to the empty board.
    cell, index = np.argwhere(path.pop().wins)[0]
    line = [int(cell)]
    for earlier in reversed(path):
        cell, index = np.argwhere(earlier.child == index)[0]
        line.insert(0, int(cell))
    return line


def find_defeat(player: Player, seat: str) -> list[int] | None:
    """A game that the player could really lose. Beyond solvable boards, None proves nothing."""
    if player.board.solvable:
        likely = _defeating_line(player, seat, greedy_moves(player, ties=True))
        if likely or not player.samples:
            return likely
        return _defeating_line(player, seat, player.choices)
    rival = LinePlayer(player.board)
    for tried in (replace(player, samples=False), player):
        returns, record = play_as(seat, tried, rival, _GAMES_TO_TRY)
        games = np.stack(record).T
        lost_games = [game[game >= 0].tolist() for game in games[returns < 0]]
        if lost_games:
            shortest: list[int] = min(lost_games, key=len)
            return shortest
    return None
