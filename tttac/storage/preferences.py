"""What the app remembers between launches."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tttac.game.board import Board
from tttac.storage.files import explained, home, locked, write_atomically

OUTCOMES = ("won", "drew", "lost")
_ERRORS_OF_A_DAMAGED_FILE = (ValueError, TypeError, AttributeError, RecursionError)


@dataclass
class Preferences:
    opponent: str = "medium"
    opponent_chosen: bool = False  # Until then, the app chooses one that suits the board.
    side: str = "X"
    theme: str = "tttac-dark"
    numpad: bool = False
    hints: bool = True
    welcomed: bool = False
    scores: dict[str, list[int]] = field(default_factory=dict)  # by opponent; counts of OUTCOMES
    ratings: dict[str, Any] = field(default_factory=dict)  # see evaluation/player_rating.py
    board: str = "3x3"
    # The game in progress: its file in the games folder, and what SGF has no place for.
    game: str = ""
    undone: int = 0
    game_counts: bool = False
    # Version 0.4.0 did not record these two, so a game that it left may have had either.
    game_hints_seen: bool = True
    game_undo_used: bool = True

    def score_against(self, opponent: str, board: Board) -> list[int]:
        return self.scores.get(f"{opponent} on {board}", [0, 0, 0])

    def add_to_score(self, opponent: str, board: Board, outcome: str) -> None:
        score = self.scores.setdefault(f"{opponent} on {board}", [0, 0, 0])
        score[OUTCOMES.index(outcome)] += 1
        self.welcomed = True


def load_preferences() -> Preferences:
    """Return the defaults if the file is missing or damaged."""
    with suppress(OSError, *_ERRORS_OF_A_DAMAGED_FILE):
        return _read()
    return Preferences()


def update_preferences(change: Callable[[Preferences], None]) -> None:
    """Apply a change to what is on disk now, so that two running apps keep each other's changes."""
    with locked(_path(), "cannot save preferences: another tttac is holding them", wait=1):
        preferences = Preferences()
        with explained("read", _path()), suppress(FileNotFoundError):
            try:
                preferences = _read()
            except _ERRORS_OF_A_DAMAGED_FILE:
                _path().replace(_path().with_suffix(".damaged.json"))
        change(preferences)
        write_atomically(_path(), json.dumps(vars(preferences)).encode())


def _path() -> Path:
    return home() / "preferences.json"


def _read() -> Preferences:
    """A field that is missing, or has the wrong type, keeps its default."""
    stored = json.loads(_path().read_bytes())
    preferences = Preferences()
    for name, default in asdict(preferences).items():
        if type(stored.get(name)) is type(default):
            setattr(preferences, name, stored[name])

    for score in preferences.scores.values():
        if [type(count) for count in score] != [int, int, int]:
            raise ValueError("a score is not three whole numbers")
    if "opponent_chosen" not in stored:  # Version 0.4.0 stored its default like a choice.
        has_left_3x3 = any(not name.endswith(" on 3x3") for name in preferences.scores)
        preferences.opponent_chosen = has_left_3x3 or preferences.opponent != Preferences.opponent
    return preferences
