"""The state of a run as plain arrays and numbers, which can be used without torch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tttac.agent.network_player import NetworkPlayer
from tttac.agent.player import Player
from tttac.agent.table import TablePlayer
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.learning.code import Code
from tttac.learning.players import player_of
from tttac.learning.settings import SPECS, Settings
from tttac.storage.history import History
from tttac.support.errors import UserError

LARGEST_WEIGHT = 1e4  # With weights below this, every forward pass stays finite.


class Counters(NamedTuple):
    updates: int = 0
    games: int = 0
    wins: int = 0  # in self-play, every game that either side won
    losses: int = 0
    seconds: float = 0.0  # spent in updates

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses


class Change(NamedTuple):
    """A setting that was changed on resuming, with its values as they would be typed."""

    updates: int
    name: str
    before: str
    after: str

    def applied(self, settings: Settings, undo: bool = False) -> Settings:
        text = self.before if undo else self.after
        return settings.changed({self.name: SPECS[self.name].read(self.name, text)})


@dataclass(frozen=True)
class Checkpoint:
    """All that a run needs to continue. The seed and the update count decide its randomness."""

    settings: Settings
    weights: Mapping[str, NDArray] = field(default_factory=dict)  # empty before the first update
    counters: Counters = field(default_factory=Counters)
    state: Mapping[str, NDArray] = field(default_factory=dict)  # the optimiser and unfinished games
    history: History = field(default_factory=History)
    changes: tuple[Change, ...] = ()
    table: TablePlayer | None = None
    """The network's answer in every position, so that playing needs neither torch nor code."""
    opponent: "Checkpoint | TablePlayer | None" = None
    """A copy of the profile that it trains against, which may since have been replaced."""
    run_id: str = field(default_factory=lambda: os.urandom(8).hex())

    @classmethod
    def new(cls, settings: Settings) -> "Checkpoint":
        return cls(settings)

    def player(self) -> NetworkPlayer:
        return player_of(self.settings, self.weights, self.counters.updates, self.table)

    def complete(self) -> "Checkpoint":
        """The same, with the weights and the table that a profile holds. This may load torch."""
        settings = self.settings
        weights = self.weights
        table = self.table
        if not weights:
            from tttac.learning.models import build_model, weights_of

            weights = weights_of(build_model(settings, {}, settings.board))
        if not table and settings.keeps_a_table:
            table = TablePlayer.of(self.player())
        return replace(self, weights=weights, table=table)

    def with_code(self, file: object) -> "Checkpoint":
        """The stored run with its code loaded again. This runs a file that the user has named."""
        code = file if isinstance(file, Code) else Code.from_file(file)
        return replace(self, settings=self.settings.with_code(code))

    def opponent_player(self, board: Board) -> Player | None:
        """Who it trains against, if a copy is kept."""
        if self.opponent is None:
            return None
        player = self.opponent.player() if isinstance(self.opponent, Checkpoint) else self.opponent
        if player.board != board:
            if not player.size_independent:
                raise UserError(f"training opponent: it plays {player.board}, not {board}")
            player = replace(player, board=board)
        return player

    def resumed_with(self, settings: Settings) -> "Checkpoint":
        """The same run with other settings, and a record of what changed."""
        before = self.settings.formatted()
        after = settings.formatted()
        changes = list(self.changes)
        for name in SPECS:
            if before[name] != after[name]:
                changes.append(Change(self.counters.updates, name, before[name], after[name]))
        changes.sort(key=lambda change: change.updates)
        return replace(self, settings=settings, changes=tuple(changes))

    def from_the_start(self) -> "Checkpoint":
        """A new run that will make the same changes at the same updates."""
        settings = self.settings
        for change in reversed(self.changes):
            settings = change.applied(settings, undo=True)
        return Checkpoint(settings, changes=self.changes, opponent=self.opponent)
