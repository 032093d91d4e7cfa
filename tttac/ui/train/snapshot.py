"""A run at one moment, frozen, as the training thread hands it to the UI."""

from dataclasses import dataclass
from typing import NamedTuple

from tttac.agent.player import Player, Prediction
from tttac.evaluation.exact.mistakes import Mistake
from tttac.learning.inspection import InspectedMove
from tttac.learning.settings import Settings
from tttac.storage.checkpoint import Checkpoint, Counters
from tttac.storage.history import History


class Frame(NamedTuple):
    """The agent after so many updates."""

    updates: int
    player: Player


class Example(NamedTuple):
    """One move of the last update, and what the agent thinks of its position after that update."""

    move: InspectedMove
    after: Prediction
    by_reflex: bool

    @classmethod
    def of(cls, move: InspectedMove, player: Player) -> "Example":
        positions = move.position[:, None]
        return cls(move, player.predict(positions), bool(player.by_reflex(positions)[0]))


class Outline:
    """A series of any length, as the means of a few hundred equal stretches of it."""

    MOST = 256

    def __init__(self) -> None:
        self.means: tuple[float, ...] = ()
        self._stretch, self._total, self._count = 1, 0.0, 0

    def add(self, value: float) -> None:
        self._total, self._count = self._total + value, self._count + 1
        if self._count == self._stretch:
            self.means += (self._total / self._count,)
            self._total, self._count = 0.0, 0
        if len(self.means) == self.MOST:
            pairs = zip(self.means[::2], self.means[1::2], strict=True)
            self.means, self._stretch = tuple(sum(pair) / 2 for pair in pairs), 2 * self._stretch


@dataclass(frozen=True, eq=False)
class Snapshot:
    checkpoint: Checkpoint
    device: str
    opponent: Player | None
    frames: tuple[Frame, ...]  # the last one is the present
    critic_losses: tuple[float, ...]
    example: Example | None  # these two only while they are in view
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

    def frame_index(self, updates: int | None) -> int:
        """Of the last frame by that update; None means the present."""
        earlier = sum(updates is None or frame.updates <= updates for frame in self.frames)
        return max(earlier - 1, 0)
