"""What the app remembers between launches."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tttac.game.board import Board
from tttac.storage.files import explained, home, locked, write_atomically


@dataclass
class Preferences:
    opponent: str = "medium"
    side: str = "X"
    theme: str = "tttac-dark"
    numpad: bool = False
    welcomed: bool = False
    scores: dict[str, list[int]] = field(default_factory=dict)  # won, drawn, lost; by opponent
    board: str = "3x3"
    # The game in progress: its file in the games folder, and what SGF has no place for.
    game: str = ""
    undone: int = 0
    game_counts: bool = False

    def score_against(self, opponent: str, board: Board) -> list[int]:
        return self.scores.get(f"{opponent} on {board}", [0, 0, 0])

    def add_result(self, opponent: str, board: Board, result: int) -> None:
        self.scores.setdefault(f"{opponent} on {board}", [0, 0, 0])[result] += 1
        self.welcomed = True


def _path() -> Path:
    return home() / "preferences.json"


def _read() -> Preferences:
    stored, preferences = json.loads(_path().read_bytes()), Preferences()
    for name, default in asdict(preferences).items():
        if type(stored.get(name)) is type(default):
            setattr(preferences, name, stored[name])
    if any(list(map(type, score)) != [int] * 3 for score in preferences.scores.values()):
        raise ValueError("bad score")
    return preferences


_DAMAGE = (ValueError, TypeError, AttributeError, RecursionError)


def load_preferences() -> Preferences:
    with suppress(OSError, *_DAMAGE):
        return _read()
    return Preferences()


def update_preferences(change: Callable[[Preferences], None]) -> None:
    """Apply one change to what is on disk now, so that two copies of the app add up."""
    with locked(_path(), "cannot save preferences: another tttac is holding them", wait=1):
        preferences = Preferences()
        with explained("read", _path()), suppress(FileNotFoundError):
            try:
                preferences = _read()
            except _DAMAGE:
                _path().replace(_path().with_suffix(".damaged.json"))
        change(preferences)
        write_atomically(_path(), json.dumps(asdict(preferences), indent=1).encode())
