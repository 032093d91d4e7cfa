"""The run: a learner, its counters and its last good state. Every interface steps one of these."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from tttac.agent.network_player import NetworkPlayer
from tttac.agent.player import Player
from tttac.agent.table import TablePlayer
from tttac.game.arrays import NDArray
from tttac.learning.inspection import InspectedMove
from tttac.learning.learner import Learner, UpdateResult, make_optimiser
from tttac.learning.models import unwrapped
from tttac.learning.players import player_of
from tttac.learning.settings import Settings
from tttac.storage.checkpoint import LARGEST_WEIGHT, Checkpoint, Counters
from tttac.support.errors import UserError
from tttac.training.failures import diverged, explained
from tttac.training.memory import check_memory

LARGEST_VALUE = 100  # True values are between −1 and +1, so a larger one means divergence.


class AnyLearner(Protocol):
    """What a run needs from a `Learner`. A3C and a user's own loop have their own kinds."""

    model: nn.Module

    def update(self, settings: Settings, updates: int) -> UpdateResult: ...

    def state_dict(self) -> dict[str, Tensor]: ...

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None: ...

    def table(self, settings: Settings, updates: int) -> TablePlayer | None: ...

    def metrics(self) -> dict[str, float]: ...

    def diagnostics(self, before: Player, after: Player) -> dict[str, float]: ...

    def example(self, before: Player, wanted: NDArray | None) -> InspectedMove | None: ...

    def close(self) -> None: ...


def make_learner(start: Checkpoint, opponent: Player | None, device: str) -> AnyLearner:
    settings = start.settings
    if settings.code and settings.code.has_loop:
        from tttac.training.own_loop import LoopLearner

        return LoopLearner(settings, start.weights, opponent)
    if settings.declared.asynchronous:
        from tttac.training.workers import AsynchronousLearner

        return AsynchronousLearner(settings, start.weights, opponent)
    return Learner(settings, start.weights, opponent, device, make_optimiser)


class _Snapshot(NamedTuple):
    """A copy of everything that an update changes."""

    weights: dict[str, Tensor]
    state: dict[str, Tensor]
    counters: Counters


class Run:
    def __init__(self, start: Checkpoint, device: str = "cpu", opponent: Player | None = None):
        self.settings = start.settings
        self.device = device
        code = self.settings.code
        if code and not code.loaded:
            raise UserError(
                f"this run learns with the {code.description} in {code.name}, and a profile never "
                "runs code: name the file again, with --code"
            )
        check_memory(self.settings)
        self._start = start
        self._threads_before = torch.get_num_threads()
        self._players: dict[int, NetworkPlayer] = {}  # for this update and the one before
        try:
            self.learner = make_learner(start, opponent, device)
            self.learner.load_state_dict({name: torch.tensor(x) for name, x in start.state.items()})
            self._live_weights = unwrapped(self.learner.model.state_dict().items())
            self._parameter_names = list(unwrapped(self.learner.model.named_parameters()))
            self._current = self._take_snapshot(start.counters)
        except (RuntimeError, MemoryError) as error:
            raise explained(error, self.settings, device) from None
        self._previous = self._current

    @property
    def counters(self) -> Counters:
        return self._current.counters

    def step(self) -> None:
        """Make one update. If it fails or is interrupted, the run is as it was before it."""
        if torch.get_num_threads() != self.settings.threads:
            torch.set_num_threads(self.settings.threads)  # It applies to the calling thread only.
        try:
            self._update()
        except BaseException as error:
            self._restore(self._current)
            raise explained(error, self.settings, self.device) from error.__cause__

    def _update(self) -> None:
        began = time.perf_counter()
        counters = self.counters
        with torch.enable_grad():
            result = self.learner.update(self.settings, counters.updates)
        snapshot = self._take_snapshot(counters)

        parameters = [snapshot.weights[name].flatten() for name in self._parameter_names]
        figures = torch.stack([*map(torch.as_tensor, result), torch.cat(parameters).abs().amax()])
        # On a GPU, this is the one place where the CPU waits for the device.
        games, wins, losses, largest_value, largest_weight = figures.tolist()
        if not (largest_value < LARGEST_VALUE and largest_weight < LARGEST_WEIGHT):  # or NaN
            # The values came from the weights before this step, so they show if those were good.
            good = self._current if largest_value < LARGEST_VALUE else self._previous
            # Reset Adam: its moments hold the gradient that diverged.
            self._current = _Snapshot(good.weights, state={}, counters=counters)
            self._players = {}
            raise diverged(self.settings, counters.updates + 1, nan=math.isnan(largest_weight))

        counters = Counters(
            updates=counters.updates + 1,
            games=counters.games + int(games),
            wins=counters.wins + int(wins),
            losses=counters.losses + int(losses),
            seconds=counters.seconds + time.perf_counter() - began,
        )
        self._previous = self._current
        self._current = snapshot._replace(counters=counters)

    def _take_snapshot(self, counters: Counters) -> _Snapshot:
        weights = {name: x.clone() for name, x in self._live_weights.items()}
        return _Snapshot(weights, self.learner.state_dict(), counters)

    def _restore(self, snapshot: _Snapshot) -> None:
        for name, weights in snapshot.weights.items():
            self._live_weights[name].copy_(weights)
        self.learner.load_state_dict(snapshot.state)
        self.learner.model.train()

    # The methods below only look at the run. They never change what it learns.

    def weights(self) -> Mapping[str, NDArray]:
        return _as_arrays(self._current.weights)

    def player(self) -> NetworkPlayer:
        """The agent as it is now. Later updates do not change it."""
        updates = self.counters.updates
        if updates not in self._players:
            table = self.learner.table(self.settings, updates)
            self._players = {n: player for n, player in self._players.items() if n == updates - 1}
            self._players[updates] = player_of(self.settings, self.weights(), updates, table)
        return self._players[updates]

    def _previous_player(self) -> NetworkPlayer:
        updates = self._previous.counters.updates
        if updates in self._players:
            return self._players[updates]
        return player_of(self.settings, _as_arrays(self._previous.weights), updates)

    @property
    def metrics(self) -> dict[str, float]:
        """The losses and the entropy of the last update."""
        return self.learner.metrics()

    def diagnostics(self, after: Player) -> dict[str, float]:
        return self.learner.diagnostics(self._previous_player(), after)

    def example(self, wanted: NDArray | None) -> InspectedMove | None:
        return self.learner.example(self._previous_player(), wanted)

    def checkpoint(self) -> Checkpoint:
        state = self._current.state
        if isinstance(self.learner, Learner):
            state = self.learner.state_for_profile(state)
        return replace(
            self._start,
            settings=self.settings,
            weights=self.weights(),
            counters=self.counters,
            state={name: x.cpu().numpy() for name, x in state.items()},
            table=self.player().table,
        )

    def close(self) -> None:
        """End any worker processes, and restore torch's number of threads."""
        self.learner.close()
        torch.set_num_threads(self._threads_before)


def _as_arrays(weights: Mapping[str, Tensor]) -> dict[str, NDArray]:
    return {name: x.to("cpu", torch.float32).numpy() for name, x in weights.items()}
