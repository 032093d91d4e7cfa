"""What SGF has no place for: which players of a kept game are agents, and copies of them.

Both are in the folder `agents`, beside the games, in files that begin with the game's name.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tttac.storage.files import SUFFIX, explained, stored_in, write_atomically
from tttac.storage.format import Stored, encode

MOST_COPIES = 50


def _sides_path(game: Path) -> Path:
    return game.parent / "agents" / f"{game.stem}.json"


def _write(path: Path, data: bytes) -> None:
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)


def write_agent_sides(game: Path, sides: Collection[str]) -> None:
    _write(_sides_path(game), json.dumps(sorted(sides)).encode())


def read_agent_sides(game: Path) -> list[str]:
    """The sides on which a name stands for an agent. Unless a file says otherwise, both."""
    with suppress(OSError, ValueError, TypeError):
        sides = json.loads(_sides_path(game).read_bytes())
        return [side for side in "XO" if side in sides]
    return ["X", "O"]


def copy_path(game: Path, side: str) -> Path:
    return game.parent / "agents" / f"{game.stem}-{side}{SUFFIX}"


def write_copy(game: Path, side: str, agent: Stored) -> None:
    """Keep the agent that plays a side, and delete the oldest copies beyond the limit."""
    path = copy_path(game, side)
    _write(path, encode(agent))
    with suppress(OSError):  # Another copy of the app may be deleting them too.
        oldest_first = sorted(stored_in(path.parent), key=lambda copy: copy.stat().st_mtime_ns)
        for copy in oldest_first[:-MOST_COPIES]:
            copy.unlink()


def delete_copy(game: Path, side: str) -> None:
    path = copy_path(game, side)
    with explained("delete", path), suppress(FileNotFoundError, NotADirectoryError):
        path.unlink()
