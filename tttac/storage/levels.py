"""The built-in levels. A level is a bundled network, and a way of sampling from its policy.

The ladder, `level1` to `level10`, uses the network of `hard` throughout.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tttac.agent.level_player import LevelPlayer, Sampling
from tttac.agent.network_player import NetworkPlayer
from tttac.agent.player import Player
from tttac.agent.search.player import Budget, SearchPlayer
from tttac.game.board import Board
from tttac.game.rules import is_cramped
from tttac.storage.files import BUNDLED, SUFFIX

RATINGS_FILE = BUNDLED / "ratings.json"
"""`make ratings` writes this file from matches between the levels."""
SEARCHING_LEVEL = "level10"
SEARCH_BUDGET = Budget(positions=20)

BLURBS = {
    "easy": "a child can win",
    "medium": "takes wins and blocks, but a fork beats it",
    "hard": "fully trained; varies among its best moves",
    "random": "any free cell",
    "lines": "no network: wins, blocks, and counts open lines",
    "minimax": "no network: the exact solver",
}


class Rung(NamedTuple):
    description: str
    sampling: Sampling | None  # None for a level that samples as `hard` does


RUNGS = {
    "level1": Rung("overlooks most wins and threats", Sampling(40, alertness=0.3)),
    "level2": Rung("overlooks many wins and threats", Sampling(20, alertness=0.55)),
    "level3": Rung("sometimes overlooks a threat", Sampling(12, alertness=0.8)),
    "level4": Rung("rarely overlooks a threat, but has no plan", Sampling(9, alertness=0.95)),
    "level5": Rung("takes wins and blocks, but a fork beats it", Sampling(6.5, alertness=1.0)),
    "level6": Rung("builds lines, and often makes a weak move", Sampling(4.7, alertness=1.0)),
    "level7": Rung("attacks, and sometimes makes a weak move", Sampling(3.5, alertness=1.0)),
    "level8": Rung("plays well, with a few inaccuracies", Sampling(2.35, alertness=1.0)),
    "level9": Rung("the fully trained network, the same as hard", None),
    SEARCHING_LEVEL: Rung(f"searches {SEARCH_BUDGET} positions for each move", None),
}

_RUNG_BEYOND_3X3 = {"easy": "level1", "medium": "level5"}
_HARD_SAMPLING = Sampling(temperature=0.5, cutoff=0.5)
_SAMPLING_OF_NETWORK = {
    "3x3-easy": Sampling(),
    "3x3-medium": Sampling(cutoff=0.1),
    "3x3-hard": Sampling(cutoff=0.4),
    # With more variety, this network reaches positions in which it can lose.
    "4x4-hard": Sampling(temperature=0.5, cutoff=0.95),
    # With less variety, a winning game that was learned by heart beats this network again.
    "k5-hard": Sampling(temperature=2.0, cutoff=0.3),
}


def board_kind(board: Board) -> str:
    """Return a name such as `3x3`, `k5` or `k5-cramped`. Boards of one kind share their levels."""
    if str(board) in ("3x3", "4x4"):
        return str(board)
    if board.k == 5 and is_cramped(board):
        return "k5-cramped"
    return f"k{board.k}"


def same_level(name: str, board: Board) -> str:
    """Return the level that a name stands for. Beyond 3×3, `easy` and `medium` are rungs."""
    if name == "hard":
        return "level9"
    return name if board.classic else _RUNG_BEYOND_3X3.get(name, name)


def level_file(name: str, board: Board) -> Path:
    """Return the file of the network that a level plays with."""
    network = "hard" if same_level(name, board) in RUNGS else name
    kind = board_kind(board)
    stem = "k5-hard-cramped" if kind == "k5-cramped" else f"{kind}-{network}"
    return BUNDLED / f"{stem}{SUFFIX}"


def as_level(name: str, network: NetworkPlayer, board: Board) -> Player:
    """Return a level's player, given the network in its `level_file`."""
    rung = RUNGS.get(same_level(name, board))
    sampling = _SAMPLING_OF_NETWORK.get(level_file(name, board).stem, _HARD_SAMPLING)
    if rung and rung.sampling:
        sampling = rung.sampling
    player = LevelPlayer.of(network, board, sampling)
    return SearchPlayer.over(player, SEARCH_BUDGET) if name == SEARCHING_LEVEL else player


def level_rating(name: str, board: Board) -> int | None:
    """Return a level's measured Elo rating on this kind of board, or None if it is no level."""
    return _ratings()[board_kind(board)].get(same_level(name, board))


@cache
def _ratings() -> dict[str, dict[str, int]]:
    ratings: dict[str, dict[str, int]] = json.loads(RATINGS_FILE.read_bytes())
    return ratings
