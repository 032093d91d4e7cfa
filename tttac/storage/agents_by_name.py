"""What the name of an agent stands for."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tttac.agent.baselines import LinePlayer, MinimaxPlayer, RandomPlayer
from tttac.agent.player import Player
from tttac.game.board import Board
from tttac.storage import store
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.files import SUFFIX
from tttac.storage.format import read, read_agent
from tttac.storage.levels import as_level, level_file
from tttac.storage.names import BUILT_IN, LEVELS, name_key
from tttac.storage.own_agents import Source
from tttac.support.errors import CodeNotNamedError, UserError, quoted
from tttac.support.paths import typed_path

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
            raise CodeNotNamedError(f"{quoted(text)} is code, which runs only when you name it")
        if "@" in text and not os.path.lexists(source.path):
            return _with_its_code(text, board)
        return Found(str(source), source.run())
    if text.strip():
        path = typed_path(text)
        is_a_path = Path(text).name != text or path.suffix == SUFFIX
        if is_a_path or os.path.isfile(path):  # noqa: PTH113 (never raises)
            return _from_file(str(path), path)
    known = ", ".join(BUILT_IN)
    raise UserError(f"unknown agent {quoted(text)}: not a profile, a file, or one of {known}")


def _from_file(name: str, path: Path) -> Found:
    stored = read_agent(path)
    if isinstance(stored, Checkpoint):
        return Found(name, stored.player(), stored)
    return Found(name, stored)


def _with_its_code(text: str, board: Board) -> Found:
    """`NAME@FILE.py`: a profile, and the file that defines its Model. Either may hold an @."""
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "@"]
    agent, file = max(splits, key=lambda split: os.path.lexists(typed_path(split[1])))
    name, _, run = find(agent, board, may_run=False)
    if run is None or not run.settings.own_model:
        raise UserError(f"{quoted(name)} has no Model of its own: leave out @ and the file")
    run = run.with_code(file)
    return Found(f"{name}@{typed_path(file)}", run.player(), run)
