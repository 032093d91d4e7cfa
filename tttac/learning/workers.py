"""A3C's worker processes.

A worker copies the shared weights without a lock, plays, and pushes its gradient. The run applies
each gradient as it arrives and sends that worker round again, so a run that is not stepped leaves
its workers asleep.
"""

from collections.abc import Mapping
from dataclasses import replace
from multiprocessing.connection import Connection

import torch
import torch.multiprocessing  # teaches pickle to pass tensors as shared memory
from torch import Tensor, nn

from tttac.agent.player import Player
from tttac.game.arrays import Host
from tttac.learning import assembly
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.models import unwrapped
from tttac.learning.optimiser import Optimiser
from tttac.learning.processes import Child, ready
from tttac.learning.run import Run
from tttac.learning.schedule import settings_at
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition


def start_run(start: Checkpoint, device: str = "cpu", opponent: Player | None = None) -> Run:
    kind = AsynchronousRun if start.settings.declared.asynchronous else Run
    return kind(start, device, opponent)


class AsynchronousRun(Run):
    """A run whose gradients come from other processes."""

    def _set_up(self, start: Checkpoint, opponent: Player | None) -> None:
        super()._set_up(start, opponent)
        self.games.in_flight = None  # workers begin new games: their race could not be repeated
        self._shared = self._weights.clone().share_memory_()  # type: ignore[no-untyped-call]
        self._outboxes: dict[Child, list[Tensor]] = {}
        self._arrived: list[Child] = []
        self._metrics: dict[str, float] = {}
        self._example: Transition | None = None
        self._wanted: Host | None = None
        self._inspected = False
        try:
            self._start_workers(opponent)
        except BaseException:
            self.close()
            raise
        self._idle = list(self._outboxes)

    def _start_workers(self, opponent: Player | None) -> None:
        settings = self.settings
        for index in range(settings.workers):
            own = replace(settings, seed=(settings.seed * settings.workers + index) % 2**63)
            child = Child(f"A3C worker {index + 1}", _work, own, opponent)
            self._outboxes[child] = [torch.zeros_like(weight) for weight in self._parameters]
        for child, outbox in self._outboxes.items():
            child.receive()
            child.send((self._shared, outbox))
            child.receive()

    def _optimiser(self) -> Optimiser:
        return assembly.adam_for(self.settings, self.model)  # the workers whiten

    def _learn(self, updates: int) -> list[float]:
        self._shared.copy_(self._weights)
        while self._idle:
            self._idle.pop().send((updates, self.settings.schedule, self._inspected, self._wanted))
        self._inspected = False
        self._arrived = self._arrived or ready(list(self._outboxes))
        child = self._arrived.pop(0)
        self._idle.append(child)
        begun_at, counts, self._metrics, example, buffers = child.receive()
        self._metrics["staleness"] = updates - begun_at
        self._example = example or self._example
        for weight, gradient in zip(self._parameters, self._outboxes[child], strict=True):
            weight.grad = gradient
        for name, values in buffers.items():
            self._tensors[name].copy_(torch.tensor(values))
        self.optimiser.prepare(settings_at(self.settings, updates), updates)
        self.optimiser.step()
        return list(counts)

    @property
    def metrics(self) -> dict[str, float]:
        return self._metrics

    def example(self, wanted: Host | None) -> Transition | None:
        """The latest that a worker has sent. They pick one only while someone is looking."""
        self._wanted, self._inspected = wanted, True
        return self._example

    def close(self) -> None:
        for child in self._outboxes:
            child.close()
        self._outboxes = {}
        super().close()


class _Outbox:
    """Takes the optimiser's place in a worker: a step hands the gradient over."""

    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self.gradients: list[Tensor] = []

    def prepare(self, settings: Settings, updates: int) -> None: ...

    def zero_grad(self) -> None:
        self._model.zero_grad()

    def step(self) -> None:
        for weight, gradient in zip(self._model.parameters(), self.gradients, strict=True):
            gradient.copy_(torch.zeros(()) if weight.grad is None else weight.grad)

    def state(self) -> dict[str, Tensor]:
        return {}

    def load(self, state: Mapping[str, Tensor]) -> None: ...


class _Worker(Run):
    def _optimiser(self) -> Optimiser:
        self.outbox = _Outbox(self.model)
        return assembly.preconditioned(self.outbox, self.settings, self.model)

    def serve(self, pipe: Connection) -> None:
        pipe.send("started")
        shared, self.outbox.gradients = pipe.recv()
        pipe.send("ready")
        buffers = {
            n: x for n, x in unwrapped(self.model.named_buffers()).items() if n in self._tensors
        }
        while True:
            updates, schedule, inspected, wanted = pipe.recv()
            self.settings = replace(self.settings, schedule=schedule)
            self._before = shared.clone()
            self._go_back(self._before)
            counts = self._learn(updates)
            example = self.example(wanted) if inspected else None
            kept = {name: x.numpy() for name, x in buffers.items()}  # such as running means
            pipe.send((updates, counts, self.metrics, example, kept))


def _work(pipe: Connection, settings: Settings, opponent: Player | None) -> None:
    torch.set_num_threads(settings.threads)
    _Worker(Checkpoint.new(settings), "cpu", opponent).serve(pipe)
