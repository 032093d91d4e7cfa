"""Keeping games: on disk after every move, and in hand after a stray key."""

import time
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from tttac.agent.search.player import split_budget
from tttac.agent.table import TablePlayer
from tttac.evaluation.agents import Agent, load_stored
from tttac.game.board import Board
from tttac.game.record import Game
from tttac.storage import game_agents
from tttac.storage.autosaves import latest_autosave
from tttac.storage.format import Stored
from tttac.storage.games import GameFile, folder
from tttac.storage.names import BUILT_IN
from tttac.storage.preferences import Preferences, update_preferences
from tttac.support.errors import UserError
from tttac.ui.play.live_game import LiveGame
from tttac.ui.state import Shared


@dataclass
class _Entry:
    file: GameFile = field(default_factory=GameFile)
    date: str = ""
    # The newest state only, however slow the disk.
    unwritten: dict[str, Game] = field(default_factory=dict)
    # What was last written about its agents, so that it is not written again after every move.
    written_agents: object = None


def as_game(live: LiveGame, date: str = "") -> Game:
    """A copy, wound to its end, that later moves leave alone."""
    record = copy(live.record)
    record.positions, record.moves = list(record.positions), list(record.moves)
    record.go_to(len(record.moves))
    x, o = (live.names.get(side, "") for side in "XO")
    return Game(record, x, o, date or time.strftime("%Y-%m-%d"))


def _names(game: Game) -> dict[str, str]:
    return {side: name for side, name in zip("XO", (game.x, game.o), strict=True) if name}


def _load_again(name: str, board: Board, copy_of_it: Path) -> Agent | None:
    """A kept game's agent, by its name or else from its copy. A name is never run as code."""
    with suppress(UserError):
        bare_name, budget = split_budget(name)
        if bare_name != "trainee":
            sources: list[str | Path | None] = [bare_name, copy_of_it]
        elif copy_of_it.exists():
            sources = [copy_of_it]
        else:
            sources = [latest_autosave(board)]
        for source in filter(None, sources):
            with suppress(UserError):
                agent = replace(load_stored(source, board), name=bare_name)
                return agent.searching(budget) if budget else agent
    return None


def _to_copy(agent: Agent) -> Stored | None:
    """What to keep of an agent that may be gone by the next launch. Code cannot be kept."""
    agent = agent.base or agent
    if agent.name in BUILT_IN or agent.from_code:
        return None
    if isinstance(agent.player, TablePlayer):
        return agent.player
    if agent.checkpoint and not agent.checkpoint.settings.own_model:
        return agent.checkpoint
    return None


def _keep_agents(entry: _Entry, game: Game, seats: dict[str, Agent], missing: list[str]) -> None:
    """Write what it takes to give a kept game the same players again."""
    path = entry.file.path
    state = path, game.record.over, [(side, id(agent)) for side, agent in seats.items()]
    if path is None or state == entry.written_agents:
        return
    sides = {*seats, *missing}
    if sides != _names(game).keys() & game_agents.read_agent_sides(path):
        game_agents.write_agent_sides(path, sides)
    for side, agent in seats.items():
        stored = _to_copy(agent)
        if stored is None or game.record.over:
            game_agents.delete_copy(path, side)
        else:
            game_agents.write_copy(path, side, stored)
    entry.written_agents = state


class GameStore:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._entries: WeakKeyDictionary[LiveGame, _Entry] = WeakKeyDictionary()

    def keep(self, live: LiveGame) -> None:
        """Write the game, and note it as the one to come back to if it is unfinished."""
        entry = self._entries.setdefault(live, _Entry())
        game = as_game(live, entry.date)
        in_progress = live.begun and not live.finished
        undone, counts = len(live.moves) - live.record.ply, live.counts
        seats = dict(live.seats)
        missing = list(live.missing)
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
            if newest:
                _keep_agents(entry, newest, seats, missing)

        self._shared.write(write)

    def reopen(self, path: Path) -> LiveGame:
        """A kept game, with those of its agents that can be had without running any code."""
        file, game = GameFile.open(path)
        board = game.record.board
        present = self._shared.opponent
        names = _names(game)
        sides = [side for side in game_agents.read_agent_sides(path) if side in names]
        seats = {}
        for side in sides:
            name = names[side]
            is_trainee = (present.base or present).name == "trainee"  # many agents have that name
            if name == present.name and board == present.board and not is_trainee:
                seats[side] = present
            elif agent := _load_again(name, board, game_agents.copy_path(path, side)):
                seats[side] = agent
        adviser = next(iter(seats.values()), None) or self._shared.opponent_on(board)
        live = LiveGame(adviser, seats, game.record, names)
        live.missing = [side for side in sides if side not in seats]
        live.reopened = True
        self._entries[live] = _Entry(file, game.date)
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
