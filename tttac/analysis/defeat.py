"""Finding a line of play that beats an agent."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.match import play_games
from tttac.analysis.reference import LinePlayer
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of, x_to_move
from tttac.game.tree import Ply, plies

Follow = Callable[[Host], Host]
_TRIES = 48


def _own_turn(positions: Host, seat: str) -> bool:
    return bool(x_to_move(positions[:, 0])) == (seat == "x")


def following(seat: str, own_moves: Follow) -> Follow:
    """Follows `own_moves` on the turns of a seat, and every move on the other side's."""
    return lambda positions: own_moves(positions) if _own_turn(positions, seat) else positions == 0


def likeliest(player: Player, ties: bool = False) -> Follow:
    """Its likeliest move: the first on a tie, or with `ties` all that rounding could make first."""

    def moves(positions: Host) -> Host:
        policy = player.think(positions).policy
        if ties:
            return np.asarray(policy >= (1 - 1e-5) * policy.max(0))
        return np.asarray(rules_of(player.board).cell_index == policy.argmax(0))

    return moves


def _walk_to_defeat(board: Board, seat: str, own_moves: Follow, fold: bool) -> list[Ply] | None:
    """The plies down to the first in which the other side can win."""
    rules, k, follow = rules_of(board), board.k, following(seat, own_moves)

    def follow_while_it_can_lose(positions: Host) -> Host:
        if _own_turn(positions, seat):
            return follow(positions)
        free = int(np.count_nonzero(positions[:, 0] == 0))
        fewest_stones = max(k - (free + 1) // 2, 0)  # fewer, and there is no time to fill a line
        can_win = lines_of(board).open_lines(positions)[fewest_stones:k].any((0, 1))
        return np.asarray(follow(positions) & can_win)

    path = []
    for ply in plies(board, rules.empty, follow_while_it_can_lose, fold):
        path.append(ply)
        if not _own_turn(ply.positions, seat) and ply.wins.any():
            return path
    return None


def can_lose(player: Player, seat: str) -> bool:
    """Whether any line beats its likeliest move; for a symmetric network, however ties fall."""
    moves = likeliest(player, ties=player.symmetric)
    return _walk_to_defeat(player.board, seat, moves, fold=player.symmetric) is not None


def _defeating_line(player: Player, seat: str, own_moves: Follow) -> list[int] | None:
    # Folding proves quickly that there is none; only the plain walk can spell one out.
    if player.symmetric and not _walk_to_defeat(player.board, seat, own_moves, fold=True):
        return None
    if not (path := _walk_to_defeat(player.board, seat, own_moves, fold=False)):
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
        return _defeating_line(player, seat, lambda positions: player.choices(positions) > 0)
    rival = LinePlayer(player.board)
    for tried in (replace(player, samples=False), player):
        x, o = (tried, rival) if seat == "x" else (rival, tried)
        returns, record = play_games(x, o, _TRIES, opening=0, seed=0)
        lost = np.stack(record)[:, returns == (-1 if seat == "x" else 1)]
        if lost.size:
            return min(([cell for cell in game if cell >= 0] for game in lost.T.tolist()), key=len)
    return None
