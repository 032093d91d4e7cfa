"""A run at rest: plain arrays and numbers, usable without torch."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tttac.agent.network import Network
from tttac.agent.player import NetworkPlayer
from tttac.game.arrays import Host
from tttac.learning.history import History
from tttac.learning.settings import Settings

LARGEST_WEIGHT = 1e4  # keeps every forward pass finite
_STEADY_SHARE = 0.15  # of the schedule, before anything decays


class Dials(NamedTuple):
    """Where the schedule stands."""

    rate_share: float
    entropy: float
    epsilon: float


def dials_at(settings: Settings, updates: int) -> Dials:
    """Steady, then a geometric decay, then steady again; by the update count alone."""
    progress = (updates / settings.schedule - _STEADY_SHARE) / (1 - _STEADY_SHARE)
    progress = min(max(progress, 0.0), 1.0)
    cooled = settings.cooling**progress
    return Dials(
        settings.rate_decay**progress, settings.entropy * cooled, settings.epsilon * cooled
    )


def network_of(settings: Settings) -> Network:
    return Network(
        settings.board,
        settings.inputs,
        settings.width,
        settings.symmetry,
        separate_trunks=settings.trunk == "separate",
        q_critic=settings.method in ("q-critic", "q-learning"),
        actor=settings.method != "q-learning",
        decisive=settings.contempt > 0,
        rounds=settings.message_rounds,
    )


def player_of(settings: Settings, weights: dict[str, Host], updates: int) -> NetworkPlayer:
    epsilon = dials_at(settings, updates).epsilon
    return NetworkPlayer(
        settings.board, network_of(settings), weights, epsilon, gamma=settings.gamma
    )


class Counters(NamedTuple):
    updates: int = 0
    games: int = 0
    wins: int = 0  # in self-play, every game that either side won
    losses: int = 0
    seconds: float = 0.0  # spent in updates

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses


@dataclass(frozen=True)
class Checkpoint:
    """All that a run needs to go on. Its randomness follows from the seed and the update count."""

    settings: Settings
    weights: dict[str, Host]
    counters: Counters = field(default_factory=Counters)
    state: dict[str, Host] = field(default_factory=dict)  # optimiser, whitening, games in flight
    history: History = field(default_factory=History)

    @classmethod
    def new(cls, settings: Settings) -> "Checkpoint":
        return cls(settings, network_of(settings).random_weights(settings.seed))

    def player(self) -> NetworkPlayer:
        return player_of(self.settings, self.weights, self.counters.updates)
