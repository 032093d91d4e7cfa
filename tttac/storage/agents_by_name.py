"""Finding the agent that a name stands for."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tttac.agent.baselines import LinePlayer, MinimaxPlayer, RandomPlayer, Scorer
from tttac.agent.level_player import LevelPlayer
from tttac.agent.player import Player
from tttac.agent.search.player import SearchPlayer
from tttac.game.board import Board
from tttac.storage import store
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.files import SUFFIX
from tttac.storage.format import read, read_agent
from tttac.storage.levels import as_level, level_file
from tttac.storage.names import BASELINES, BUILT_IN, LADDER, LEVELS, name_key
from tttac.storage.own_agents import Source
from tttac.support.errors import CodeNotNamedError, UserError, quoted
from tttac.support.paths import typed_path

BUILT_IN_PREFIX = "builtin:"
"""`builtin:level3` is the ladder's level, even if the user has a profile called `level3`."""

_BASELINE_PLAYERS: dict[str, Callable[[Board], Player]] = {
    "random": RandomPlayer,
    "lines": LinePlayer,
    "minimax": MinimaxPlayer,
}


class Found(NamedTuple):
    name: str
    player: Player
    checkpoint: Checkpoint | None = None


def is_built_in(player: Player) -> bool:
    """Whether a player is a level or a baseline. Its name cannot tell, as a profile may have it."""
    if isinstance(player, SearchPlayer):
        return is_built_in(player.base)
    return isinstance(player, LevelPlayer | Scorer)


def built_in_name(name: str) -> str:
    """Return the name that loads a built-in agent. It has the prefix only if it needs it."""
    if name in LADDER and store.find(name):
        return BUILT_IN_PREFIX + name
    return name


def built_in(name: str, board: Board) -> Found:
    name = name.removeprefix(BUILT_IN_PREFIX)
    if name in BASELINES:
        return Found(name, _BASELINE_PLAYERS[name](board))
    checkpoint = read(level_file(name, board))
    return Found(built_in_name(name), as_level(name, checkpoint.player(), board), checkpoint)


def find(agent: object, board: Board, may_run: bool) -> Found:
    """Look for a built-in agent on `board`, then for a profile, and then for a file.

    The exception is a profile with the name of one of the ladder's levels: it keeps that name.
    """
    if isinstance(agent, str):
        key = name_key(agent)
        if key.removeprefix(BUILT_IN_PREFIX) in BUILT_IN and built_in_name(key) == key:
            return built_in(key, board)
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
        looks_like_a_path = Path(text).name != text or path.suffix == SUFFIX
        if looks_like_a_path or os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise.)
            return _from_file(str(path), path)
    known = ", ".join([*LEVELS, f"{LADDER[0]} to {LADDER[-1]}", *BASELINES])
    raise UserError(f"unknown agent {quoted(text)}: not a profile, a file, or one of {known}")


def _from_file(name: str, path: Path) -> Found:
    stored = read_agent(path)
    if isinstance(stored, Checkpoint):
        return Found(name, stored.player(), stored)
    return Found(name, stored)


def _with_its_code(text: str, board: Board) -> Found:
    """Load `NAME@FILE.py`: a profile, and the file that defines its Model."""
    # Both parts may contain an @, so prefer the split that leaves a file that exists.
    splits = [(text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == "@"]
    agent, file = max(splits, key=lambda split: os.path.lexists(typed_path(split[1])))
    name, _, checkpoint = find(agent, board, may_run=False)
    if checkpoint is None or not checkpoint.settings.own_model:
        raise UserError(f"{quoted(name)} has no Model of its own: leave out @ and the file")
    checkpoint = checkpoint.with_code(file)
    return Found(f"{name}@{typed_path(file)}", checkpoint.player(), checkpoint)
