"""Keeping games: on disk after every move, and in hand after a stray key."""

import time
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tttac.api.agents import Agent, load_stored
from tttac.api.live_game import LiveGame
from tttac.errors import UserError
from tttac.game.record import Game
from tttac.profiles.games import GameFile, folder
from tttac.profiles.preferences import Preferences, update_preferences
from tttac.ui.state import Shared


class _Entry(NamedTuple):
    file: GameFile
    date: str
    unwritten: dict[str, Game]  # the newest state only, however slow the disk


def as_game(live: LiveGame, date: str = "") -> Game:
    """A copy, wound to its end, that later moves leave alone."""
    record = copy(live.record)
    record.positions, record.moves = list(record.positions), list(record.moves)
    record.go_to(len(record.moves))
    x, o = (live.names.get(side, "") for side in "XO")
    return Game(record, x, o, date or time.strftime("%Y-%m-%d"))


def _names(game: Game) -> dict[str, str]:
    return {side: name for side, name in zip("XO", (game.x, game.o), strict=True) if name}


def _stored(name: str, game: Game) -> Agent | None:
    """A name in a kept game is never run as code."""
    with suppress(UserError):
        return load_stored(name, game.record.board)
    return None


class Keeper:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._entries: WeakKeyDictionary[LiveGame, _Entry] = WeakKeyDictionary()

    def keep(self, live: LiveGame) -> None:
        """Write the game, and note it as the one to come back to if it is unfinished."""
        entry = self._entries.setdefault(live, _Entry(GameFile(), "", {}))
        game = as_game(live, entry.date)
        in_progress = live.begun and not live.finished
        undone, counts = len(live.moves) - live.record.ply, live.counts
        if live.begun:
            entry.unwritten["game"] = game

        def bookmark(preferences: Preferences) -> None:
            preferences.board = str(live.board)
            preferences.game = entry.file.path.name if in_progress and entry.file.path else ""
            preferences.undone, preferences.game_counts = undone, counts

        def write() -> None:
            if newest := entry.unwritten.pop("game", None):
                entry.file.keep(newest)
            update_preferences(bookmark)

        self._shared.write(write)

    def reopen(self, path: Path) -> LiveGame:
        """A kept game, with those of its agents that can be had without running any code."""
        file, game = GameFile.open(path)
        present = self._shared.opponent
        seats = {}
        for side, name in _names(game).items():
            at_hand = (name, game.record.board) == (present.name, present.board)
            if agent := present if at_hand else _stored(name, game):
                seats[side] = agent
        adviser = next(iter(seats.values()), None) or self._shared.opponent_on(game.record.board)
        live = LiveGame(adviser, seats, game.record, _names(game))
        self._entries[live] = _Entry(file, game.date, {})
        return live

    def from_elsewhere(self, game: Game) -> LiveGame:
        """The names in someone else's record are only words."""
        return LiveGame(self._shared.opponent_on(game.record.board), {}, game.record, _names(game))

    def in_progress(self) -> LiveGame | None:
        """The game that the last launch left unfinished, if it is on this board."""
        preferences = self._shared.preferences
        if preferences.game:
            with suppress(UserError, ValueError):
                live = self.reopen(folder() / Path(preferences.game).name)
                if live.board == self._shared.board and not live.record.over:
                    live.record.go_to(len(live.moves) - preferences.undone)
                    live.counts = preferences.game_counts
                    return live
        return None
