"""The built-in agents. A level is a bundled network and a way of sampling from it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tttac.agent.network_player import NetworkPlayer
from tttac.game.board import Board
from tttac.game.rules import is_cramped
from tttac.storage.files import BUNDLED, SUFFIX

BLURBS = {
    "easy": "barely trained; a child can win",
    "medium": "sound, but a fork beats it",
    "hard": "fully trained; varies among its best moves",
    "random": "any free cell",
    "lines": "no network: wins, blocks, and counts open lines",
    "minimax": "no network: the exact solver",
}


class Sampling(NamedTuple):
    temperature: float
    cutoff: float


_SAMPLING = {
    "easy": Sampling(1.0, 0.0),
    "medium": Sampling(1.0, 0.8),
    "hard": Sampling(0.5, 0.5),
    "3x3-medium": Sampling(1.0, 0.1),
    "3x3-hard": Sampling(1.0, 0.4),
    "4x4-hard": Sampling(0.5, 0.95),  # with more variety, it strays to where it can lose
    "k5-hard": Sampling(2.0, 0.3),  # with less, a game learned by heart beats it again
}
"""By the level, unless its network is named."""


def level_file(name: str, board: Board) -> Path:
    """A network for this very board if there is one, or else for boards of its kind."""
    network = f"k{board.k}-{name}"
    kind = "-cramped" if is_cramped(board) else ""
    fitting = f"{board}-{name}".replace(":", "-"), network + kind, network
    return next(path for stem in fitting if (path := BUNDLED / f"{stem}{SUFFIX}").exists())


def as_level(name: str, player: NetworkPlayer) -> NetworkPlayer:
    temperature, cutoff = _SAMPLING.get(level_file(name, player.board).stem, _SAMPLING[name])
    return replace(player, samples=True, temperature=temperature, cutoff=cutoff)
