"""A frozen copy of a run, which the training thread posts to the UI."""

from dataclasses import dataclass
from typing import NamedTuple

from tttac.agent.player import Player, Prediction
from tttac.evaluation.exact.mistakes import Mistake
from tttac.learning.inspection import InspectedMove
from tttac.learning.settings import Settings
from tttac.storage.checkpoint import Checkpoint, Counters
from tttac.storage.history import History


class KeptAgent(NamedTuple):
    """The agent after some number of updates, kept so that the user can look back at it."""

    updates: int
    player: Player


class InspectedUpdate(NamedTuple):
    """One move of the last update, and the prediction for its position after that update."""

    move: InspectedMove
    after: Prediction
    by_reflex: bool

    @classmethod
    def of(cls, move: InspectedMove, player: Player) -> "InspectedUpdate":
        positions = move.position[:, None]
        return cls(move, player.predict(positions), bool(player.by_reflex(positions)[0]))


class BinnedSeries:
    """A series of any length in bounded memory. It keeps the mean of each bin of values."""

    MAX_BINS = 256

    def __init__(self) -> None:
        self.means: tuple[float, ...] = ()
        self._bin_size = 1
        self._total = 0.0
        self._count = 0

    def add(self, value: float) -> None:
        self._total += value
        self._count += 1
        if self._count == self._bin_size:
            self.means += (self._total / self._count,)
            self._total = 0.0
            self._count = 0
        if len(self.means) == self.MAX_BINS:
            pairs = zip(self.means[::2], self.means[1::2], strict=True)
            self.means = tuple(sum(pair) / 2 for pair in pairs)
            self._bin_size *= 2


@dataclass(frozen=True, eq=False)
class RunSnapshot:
    checkpoint: Checkpoint
    device: str
    opponent: Player | None
    agents: tuple[KeptAgent, ...]  # The last one is the current agent.
    losses: tuple[float, ...]  # the critic's loss, or the whole loss of a user's own loop
    # These two are computed only while their page is shown.
    inspected: InspectedUpdate | None
    mistakes: list[Mistake] | None

    @property
    def settings(self) -> Settings:
        return self.checkpoint.settings

    @property
    def counters(self) -> Counters:
        return self.checkpoint.counters

    @property
    def history(self) -> History:
        return self.checkpoint.history

    @property
    def has_own_loop(self) -> bool:
        """A user's `train` reports only its loss, so its updates cannot be inspected."""
        return self.settings.code is not None and self.settings.code.has_loop

    def agent_index(self, updates: int | None) -> int:
        """The index of the last agent that was kept by that update. None means now."""
        if updates is None:
            return len(self.agents) - 1
        kept_by_then = sum(agent.updates <= updates for agent in self.agents)
        return max(kept_by_then - 1, 0)
