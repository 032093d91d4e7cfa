"""The built-in agents. A level is a bundled network and a way of sampling from it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tttac.agent.network_player import NetworkPlayer
from tttac.game.board import Board
from tttac.profiles.files import BUNDLED, SUFFIX

BLURBS = {
    "easy": "barely trained; a child can win",
    "medium": "sound, but a fork beats it",
    "hard": "fully trained; varies among its best moves",
    "random": "any free cell",
    "lines": "no network: wins, blocks, and counts open lines",
    "minimax": "no network: the exact solver",
}


class Level(NamedTuple):
    network: str
    temperature: float
    cutoff: float


_ON_3X3 = {
    "easy": Level("3x3-easy", 1.0, 0.0),
    "medium": Level("3x3-medium", 1.0, 0.1),
    "hard": Level("3x3-hard", 1.0, 0.4),
}
_ELSEWHERE = {
    "easy": Level("k{k}-easy", 1.0, 0.0),
    "medium": Level("k{k}-medium", 1.0, 0.8),
    "hard": Level("k{k}-hard", 0.5, 0.5),
}
_SPECIALISTS = {
    "k4-hard": {"small": range(17, 57)},
    "k5-hard": {"small": range(48, 82), "large": range(144, 401)},
}
"""Networks with messages, by the cells of the boards where they win; elsewhere they can be weak."""


def _level(name: str, board: Board) -> Level:
    return (_ON_3X3 if board.classic else _ELSEWHERE)[name]


def level_file(name: str, board: Board) -> Path:
    network = _level(name, board).network.format(k=board.k)
    for size, cells in _SPECIALISTS.get(network, {}).items():
        if board.cells in cells:
            return BUNDLED / f"{network}-{size}{SUFFIX}"
    return BUNDLED / f"{network}{SUFFIX}"


def as_level(name: str, player: NetworkPlayer) -> NetworkPlayer:
    _, temperature, cutoff = _level(name, player.board)
    return replace(player, samples=True, temperature=temperature, cutoff=cutoff)
