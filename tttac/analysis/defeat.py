"""Finding a line of play that beats an agent."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.match import play_games
from tttac.analysis.reference import LinePlayer
from tttac.game.arrays import Host
from tttac.game.rules import rules_of, x_to_move
from tttac.game.tree import Ply, plies

Follow = Callable[[Host], Host]
_TRIES = 48


def _own_turn(positions: Host, seat: str) -> bool:
    return bool(x_to_move(positions[:, 0])) == (seat == "x")


def likeliest_moves(player: Player, seat: str) -> Follow:
    """Follows the player's likeliest move on its turns, and every move on the other side's."""

    def follow(positions: Host) -> Host:
        if not _own_turn(positions, seat):
            return np.asarray(positions == 0)
        moves = player.think(positions).policy.argmax(0)
        return np.asarray(rules_of(player.board).cell_index == moves)

    return follow


def possible_moves(player: Player, seat: str) -> Follow:
    """Follows every move that the player may really make."""
    return lambda positions: (
        player.choices(positions) > 0 if _own_turn(positions, seat) else positions == 0
    )


def defeating_line(player: Player, seat: str, follow: Follow | None = None) -> list[int] | None:
    """A shortest game that the player loses in this seat. None proves that there is none."""
    rules, k = rules_of(player.board), player.board.k
    follow = follow or likeliest_moves(player, seat)

    def follow_while_it_can_lose(positions: Host) -> Host:
        if _own_turn(positions, seat):
            return follow(positions)
        free = int(np.count_nonzero(positions[:, 0] == 0))
        fewest_stones = max(k - (free + 1) // 2, 0)  # fewer, and there is no time to fill a line
        can_win = rules.open_lines(positions)[fewest_stones:k].any((0, 1))
        return np.asarray(follow(positions) & can_win)

    path: list[Ply] = []
    for ply in plies(player.board, rules.empty, follow_while_it_can_lose):
        if not _own_turn(ply.positions, seat) and ply.wins.any():
            cell, index = np.argwhere(ply.wins)[0]
            line = [int(cell)]
            for earlier in reversed(path):
                cell, index = np.argwhere(earlier.child == index)[0]
                line.insert(0, int(cell))
            return line
        path.append(ply)
    return None


def find_defeat(player: Player, seat: str) -> list[int] | None:
    """A game that the player could really lose. Beyond solvable boards, None proves nothing."""
    if player.board.solvable:
        likely = defeating_line(player, seat)
        return likely or defeating_line(player, seat, possible_moves(player, seat))
    rival = LinePlayer(player.board)
    for tried in (replace(player, samples=False), player):
        x, o = (tried, rival) if seat == "x" else (rival, tried)
        returns, record = play_games(x, o, _TRIES, opening=0, seed=0)
        lost = np.stack(record)[:, returns == (-1 if seat == "x" else 1)]
        if lost.size:
            return min(([cell for cell in game if cell >= 0] for game in lost.T.tolist()), key=len)
    return None
