"""What the name of an agent stands for."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tttac.agent.player import Player
from tttac.analysis.reference import LinePlayer, MinimaxPlayer, RandomPlayer
from tttac.api.levels import as_level, level_file
from tttac.api.own import Source
from tttac.errors import CodeNotNamedError, UserError, quoted
from tttac.game.board import Board
from tttac.learning.checkpoint import Checkpoint
from tttac.paths import typed_path
from tttac.profiles import store
from tttac.profiles.files import SUFFIX
from tttac.profiles.format import read
from tttac.profiles.names import BUILT_IN, LEVELS, name_key

_REFERENCES: dict[str, Callable[[Board], Player]] = {
    "random": RandomPlayer,
    "lines": LinePlayer,
    "minimax": MinimaxPlayer,
}


class Found(NamedTuple):
    name: str
    player: Player
    checkpoint: Checkpoint | None = None


def built_in(name: str, board: Board) -> Found:
    if name not in LEVELS:
        return Found(name, _REFERENCES[name](board))
    checkpoint = read(level_file(name, board))
    return Found(name, as_level(name, replace(checkpoint.player(), board=board)), checkpoint)


def find(agent: object, board: Board, may_run: bool) -> Found:
    """A built-in agent on `board`, else a profile, else a file."""
    if isinstance(agent, str):
        if name_key(agent) in BUILT_IN:
            return built_in(name_key(agent), board)
        if path := store.find(agent):
            return _from_file(path.stem, path)
    text = agent if isinstance(agent, str) else str(typed_path(agent))
    if source := Source.parse(text):
        if not may_run:
            raise CodeNotNamedError(f"{quoted(source)} is code, which runs only when you name it")
        return Found(str(source), source.run())
    if text.strip():
        path = typed_path(text)
        is_a_path = Path(text).name != text or path.suffix == SUFFIX
        if is_a_path or os.path.isfile(path):  # noqa: PTH113 (never raises)
            return _from_file(str(path), path)
    known = ", ".join(BUILT_IN)
    raise UserError(f"unknown agent {quoted(text)}: not a profile, a file, or one of {known}")


def _from_file(name: str, path: Path) -> Found:
    checkpoint = read(path)
    return Found(name, checkpoint.player(), checkpoint)
