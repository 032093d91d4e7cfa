"""Saves a game and its agents after every move, and opens saved games again."""

import time
from collections import deque
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from tttac.agent.search.player import split_budget
from tttac.agent.table import TablePlayer
from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.review.stored import load_review, save_review
from tttac.evaluation.review.verdicts import Review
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
from tttac.ui.play.predictions import reviewer
from tttac.ui.state import Shared


@dataclass
class _SavedGame:
    file: GameFile = field(default_factory=GameFile)
    date: str = ""
    # This holds only the newest state, so a slow disk skips the older ones.
    unwritten: deque[Game] = field(default_factory=lambda: deque(maxlen=1))
    # What was last written about its agents, so that it is not written again after every move.
    written_agents: object = None


def as_game(live: LiveGame, date: str = "") -> Game:
    """Return a copy of the game at its last move. Later moves do not change the copy."""
    record = copy(live.record)
    record.positions = list(record.positions)
    record.moves = list(record.moves)
    record.go_to(len(record.moves))
    date = date or time.strftime("%Y-%m-%d")
    return Game(record, live.names.get("X", ""), live.names.get("O", ""), date)


def _names(game: Game) -> dict[str, str]:
    return {side: name for side, name in zip("XO", (game.x, game.o), strict=True) if name}


def _load_again(name: str, board: Board, copy_path: Path) -> Agent | None:
    """Load a game's agent by its name, or else from its copy. A name is never run as code."""
    with suppress(UserError):
        base_name, budget = split_budget(name)
        if base_name != "trainee":
            sources: list[str | Path | None] = [base_name, copy_path]
        elif copy_path.exists():
            sources = [copy_path]
        else:
            sources = [latest_autosave(board)]
        for source in filter(None, sources):
            with suppress(UserError):
                agent = replace(load_stored(source, board), name=base_name)
                return agent.searching(budget) if budget else agent
    return None


def _to_copy(agent: Agent) -> Stored | None:
    """Return what to store of an agent that may be gone by the next launch. Code is not stored."""
    agent = agent.base or agent
    if agent.name in BUILT_IN or agent.from_code:
        return None
    if isinstance(agent.player, TablePlayer):
        return agent.player
    if agent.checkpoint and not agent.checkpoint.settings.own_model:
        return agent.checkpoint
    return None


def _write_agents(
    entry: _SavedGame, game: Game, agents: dict[str, Agent], missing: list[str]
) -> None:
    """Write what is needed to give a saved game the same players again."""
    path = entry.file.path
    state = path, game.record.over, [(side, id(agent)) for side, agent in agents.items()]
    if path is None or state == entry.written_agents:
        return
    sides = {*agents, *missing}
    if sides != _names(game).keys() & game_agents.read_agent_sides(path):
        game_agents.write_agent_sides(path, sides)
    for side, agent in agents.items():
        stored = _to_copy(agent)
        if stored is None or game.record.over:
            game_agents.delete_copy(path, side)
        else:
            game_agents.write_copy(path, side, stored)
    entry.written_agents = state


class GameStore:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._entries: WeakKeyDictionary[LiveGame, _SavedGame] = WeakKeyDictionary()

    def save(self, live: LiveGame) -> None:
        """Write the game. If it is unfinished, the next launch resumes it."""
        entry = self._entries.setdefault(live, _SavedGame())
        game = as_game(live, entry.date)
        # The writing happens on another thread, so it gets copies of all that may change.
        in_progress = live.begun and not live.finished
        undone = len(live.moves) - live.record.ply
        counts = live.counts
        hints_seen = live.hints_seen
        undo_used = live.undo_used
        agents = dict(live.agents)
        missing = list(live.missing)
        if live.begun:
            entry.unwritten.append(game)

        def remember_game(preferences: Preferences) -> None:
            preferences.board = str(live.board)
            preferences.game = entry.file.path.name if in_progress and entry.file.path else ""
            preferences.undone = undone
            preferences.game_counts = counts
            preferences.game_hints_seen = hints_seen
            preferences.game_undo_used = undo_used

        def write() -> None:
            newest = entry.unwritten.pop() if entry.unwritten else None
            if newest:
                entry.file.keep(newest)
                live.path = entry.file.path
            update_preferences(remember_game)
            if newest:
                _write_agents(entry, newest, agents, missing)

        self._shared.write(write)

    def save_review(self, live: LiveGame, review: Review) -> None:
        record = as_game(live).record

        def write() -> None:
            judge = reviewer(record.board)
            if live.path and load_review(live.path, record, judge) is None:
                save_review(live.path, review, record, judge)

        if record.moves == [verdict.cell for verdict in review.verdicts]:
            self._shared.write(write)

    def reopen(self, path: Path) -> LiveGame:
        """Open a saved game, with those of its agents that load without running any code."""
        file, game = GameFile.open(path)
        board = game.record.board
        opponent = self._shared.opponent
        names = _names(game)
        sides = [side for side in game_agents.read_agent_sides(path) if side in names]
        is_trainee = (opponent.base or opponent).name == "trainee"  # Many agents have that name.
        agents = {}
        for side in sides:
            name = names[side]
            if name == opponent.name and board == opponent.board and not is_trainee:
                agents[side] = opponent
            elif agent := _load_again(name, board, game_agents.copy_path(path, side)):
                agents[side] = agent
        shown_agent = agents.get("X") or agents.get("O") or self._shared.opponent_on(board)
        live = LiveGame(shown_agent, agents, game.record, names)
        live.missing = [side for side in sides if side not in agents]
        live.reopened = True
        live.path = path
        self._entries[live] = _SavedGame(file, game.date)
        return live

    def from_record(self, game: Game) -> LiveGame:
        """The names in a record from elsewhere are only labels, and no agent is loaded for them."""
        return LiveGame(self._shared.opponent_on(game.record.board), {}, game.record, _names(game))

    def in_progress(self) -> LiveGame | None:
        """Return the game that the last launch left unfinished, if it is on this board."""
        preferences = self._shared.preferences
        if not preferences.game:
            return None
        try:
            live = self.reopen(folder() / Path(preferences.game).name)
        except (UserError, ValueError):
            return None
        if live.board != self._shared.board or live.record.over:
            return None
        live.record.go_to(len(live.moves) - preferences.undone)
        live.counts = preferences.game_counts
        live.hints_seen = preferences.game_hints_seen
        live.undo_used = preferences.game_undo_used
        return live
