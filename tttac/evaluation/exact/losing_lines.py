"""Finding a line of play that beats an agent."""

from dataclasses import replace

import numpy as np

from tttac.agent.baselines import LinePlayer, MinimaxPlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.outcome_probabilities import Moves, is_turn_of, seated
from tttac.evaluation.match import play_games
from tttac.game.arrays import NDArray
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of
from tttac.game.tree import Ply, plies
from tttac.support.progress import report

_TRIES = 48


def likeliest(player: Player, ties: bool = False) -> Moves:
    """Its likeliest move: the first on a tie, or with `ties` all that rounding could make first."""

    def moves(positions: NDArray) -> NDArray:
        policy = player.predict(positions).policy
        if ties:
            return np.asarray(policy >= (1 - 1e-5) * policy.max(0))
        return np.asarray(rules_of(player.board).cell_index == policy.argmax(0))

    return moves


def _walk_to_defeat(player: Player, seat: str, own_moves: Moves, fold: bool) -> list[Ply] | None:
    """The plies down to the first in which the other side can win."""
    board, k, moves = player.board, player.board.k, seated(seat, own_moves)
    empty = rules_of(board).empty
    if isinstance(player, MinimaxPlayer):  # its lines run to millions, and the solver knows
        x_wins = player.predict(empty).value[0] > 0
        if not (x_wins and seat == "o"):
            return None

    def follow_while_it_can_lose(positions: NDArray) -> NDArray:
        free = int(np.count_nonzero(positions[:, 0] == 0))
        report(1 - free / board.cells)
        if is_turn_of(seat, positions):
            return np.asarray(moves(positions) > 0)
        fewest_stones = max(k - (free + 1) // 2, 0)  # fewer, and there is no time to fill a line
        can_win = lines_of(board).open_lines(positions)[fewest_stones:k].any((0, 1))
        return np.asarray(moves(positions) & can_win)

    path = []
    for ply in plies(board, empty, follow_while_it_can_lose, fold):
        path.append(ply)
        if not is_turn_of(seat, ply.positions) and ply.wins.any():
            return path
    return None


def can_lose(player: Player, seat: str, own_moves: Moves) -> bool:
    """Whether any line beats a player that keeps to these moves of its own."""
    return _walk_to_defeat(player, seat, own_moves, fold=player.symmetric) is not None


def _defeating_line(player: Player, seat: str, own_moves: Moves) -> list[int] | None:
    # Folding proves quickly that there is none; only the plain walk can spell one out.
    if player.symmetric and not can_lose(player, seat, own_moves):
        return None
    if not (path := _walk_to_defeat(player, seat, own_moves, fold=False)):
        return None
    cell, index = np.argwhere(path.pop().wins)[0]
    line = [int(cell)]
    for earlier in reversed(path):
        cell, index = np.argwhere(earlier.child == index)[0]
        line.insert(0, int(cell))
    return line


def find_defeat(player: Player, seat: str) -> list[int] | None:
    """A game that the player could really lose. Beyond solvable boards, None proves nothing."""
    if player.board.solvable:
        likely = _defeating_line(player, seat, likeliest(player, ties=True))
        if likely or not player.samples:
            return likely
        return _defeating_line(player, seat, player.choices)
    rival = LinePlayer(player.board)
    for tried in (replace(player, samples=False), player):
        x, o = (tried, rival) if seat == "x" else (rival, tried)
        returns, record = play_games(x, o, _TRIES, opening=0, seed=0)
        lost = np.stack(record)[:, returns == (-1 if seat == "x" else 1)]
        if lost.size:
            return min(([cell for cell in game if cell >= 0] for game in lost.T.tolist()), key=len)
    return None
