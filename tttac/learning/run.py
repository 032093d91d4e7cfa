"""The run: the one object that the command line, the app and the tests all step."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from tttac.agent.player import NetworkPlayer, Player
from tttac.errors import DivergedError, UserError
from tttac.game.arrays import Host, to_host
from tttac.learning.checkpoint import (
    LARGEST_WEIGHT,
    Checkpoint,
    Counters,
    dials_at,
    network_of,
    player_of,
)
from tttac.learning.learner import Learner
from tttac.learning.model import ActorCritic
from tttac.learning.optimiser import Optimiser
from tttac.learning.transition import Transition
from tttac.learning.workers import Workers

_DIVERGED = 1e4  # a critic loss; true values lie between −1 and +1


@contextmanager
def _memory_explained(device: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        # When other programs have filled a GPU, CUDA and cuBLAS say so in their own words.
        from_cuda = any(words in str(error) for words in ("out of memory", "ALLOC_FAILED"))
        if not (from_cuda or isinstance(error, torch.OutOfMemoryError | MemoryError)):
            raise
        raise UserError(
            f"out of memory on {device}: the run is kept; resume it on another device, "
            "or with a shorter rollout"
        ) from None


class Run:
    """A network, its optimiser, its games in flight, its counters and its history."""

    def __init__(self, start: Checkpoint, device: str = "cpu", opponent: Player | None = None):
        self.settings = start.settings
        self.counters, self.device = start.counters, device
        self.metrics: dict[str, float] = {}
        self._threads_before = torch.get_num_threads()
        with _memory_explained(device):
            self._set_up(start, opponent)

    def _set_up(self, start: Checkpoint, opponent: Player | None) -> None:
        settings, device = self.settings, self.device
        size = sum(weight.size for weight in start.weights.values())
        flat = torch.zeros(size, dtype=torch.float32, device=device)
        if settings.method == "a3c":
            flat.share_memory_()  # type: ignore[no-untyped-call]
        self.model = ActorCritic(network_of(settings), flat)
        self.model.load(start.weights)
        self._optimiser = Optimiser(self.model, settings)
        if "moments" in start.state:
            self._optimiser.moments.copy_(torch.tensor(start.state["moments"]))
            self._optimiser.steps.copy_(torch.tensor(start.state["steps"]))
        self._last_good = flat.clone()
        self._candidate = flat.clone()
        self.learner = (Workers if settings.method == "a3c" else Learner)(
            settings, self.model, opponent
        )
        self.learner.restore(start.state)

    def step(self) -> None:
        """One update: play, compute the gradient, descend."""
        began, before = time.perf_counter(), self.counters
        if torch.get_num_threads() != self.settings.threads:
            torch.set_num_threads(self.settings.threads)  # it holds for the calling thread
        self._candidate.copy_(self.model.flat)
        rate_share = dials_at(self.settings, before.updates).rate_share
        try:
            with torch.enable_grad(), _memory_explained(self.device):
                for gradient in self.learner.gradients(before.updates):
                    self._optimiser.step(gradient, rate_share)
                report = self.learner.report()
        except UserError:
            self.model.flat.copy_(self._candidate)
            raise
        largest = self.model.flat.abs().max()
        if not (report.metrics["critic_loss"] < _DIVERGED and largest < LARGEST_WEIGHT):  # or NaN
            self._go_back()
            raise DivergedError(
                f"training diverged at update {before.updates + 1}: "
                "the last good weights are kept; try a lower rate"
            )
        self._last_good, self._candidate = self._candidate, self._last_good
        self.metrics = report.metrics
        self.counters = Counters(
            before.updates + 1,
            before.games + report.games,
            before.wins + report.wins,
            before.losses + report.losses,
            before.seconds + time.perf_counter() - began,
        )

    def _go_back(self) -> None:
        """Return to the last weights that gave a sane loss, and forget what led away from them."""
        self.model.flat.copy_(self._last_good)
        self._optimiser.moments.zero_()
        self._optimiser.steps.zero_()
        self.model.whiteners.clear()
        self.learner.forget()

    def example(self, wanted: Host | None) -> Transition | None:
        return self.learner.example(wanted)

    def player(self) -> NetworkPlayer:
        """The agent as it is now, frozen."""
        return player_of(self.settings, self.model.frozen(), self.counters.updates)

    def checkpoint(self) -> Checkpoint:
        state = self.learner.state() | {
            "moments": to_host(self._optimiser.moments).copy(),
            "steps": to_host(self._optimiser.steps.max().expand(2)).copy(),
        }
        return Checkpoint(self.settings, self.model.frozen(), self.counters, state)

    def close(self) -> None:
        """Stop any worker processes, and give torch back its threads."""
        self.learner.close()
        torch.set_num_threads(self._threads_before)
