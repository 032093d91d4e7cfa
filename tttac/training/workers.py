"""A3C's worker processes.

A worker copies the shared weights without a lock, collects a rollout and sends its gradient. The
main process applies each gradient when it arrives, and then gives that worker its next task. If the
run is paused, the workers therefore wait.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple

import torch
import torch.multiprocessing  # This makes pickle pass tensors as shared memory.
from torch import Tensor, nn

from tttac.agent.player import Player
from tttac.game.arrays import NDArray
from tttac.learning.inspection import InspectedMove
from tttac.learning.learner import Learner, UpdateResult, make_optimiser, set_learning_rates
from tttac.learning.models import weights_of
from tttac.learning.optimiser import SGD
from tttac.learning.players import player_of
from tttac.learning.schedule import settings_at
from tttac.learning.settings import Settings
from tttac.support.processes import Child, ready


class _Task(NamedTuple):
    updates: int
    schedule: int
    wants_example: bool
    wanted_position: NDArray | None


class _Report(NamedTuple):
    """The gradient itself is in shared memory."""

    updates: int  # the number of updates when the worker copied the weights
    result: UpdateResult
    metrics: dict[str, float]
    example: InspectedMove | None
    buffers: dict[str, NDArray]  # such as the running means of batch normalisation


class AsynchronousLearner(Learner):
    """A learner whose gradients come from other processes. It plays no games itself."""

    def __init__(
        self, settings: Settings, weights: Mapping[str, NDArray], opponent: Player | None
    ) -> None:
        # The workers precondition their own gradients.
        super().__init__(
            replace(settings, precondition=False), weights, None, "cpu", make_optimiser
        )
        self._weights = self.model.state_dict()
        self._shared_weights = {name: x.clone() for name, x in self._weights.items()}
        self._gradients: dict[Child, list[Tensor]] = {}
        self._arrived: list[Child] = []
        self._metrics: dict[str, float] = {}
        self._example: InspectedMove | None = None
        self._wants_example = False
        self._wanted_position: NDArray | None = None
        try:
            self._start_workers(settings, opponent)
        except BaseException:
            self.close()
            raise
        self._idle = list(self._gradients)

    def _start_workers(self, settings: Settings, opponent: Player | None) -> None:
        for index in range(settings.workers):
            seed = (settings.seed * settings.workers + index) % 2**63
            worker = Child(f"A3C worker {index + 1}", _work, replace(settings, seed=seed), opponent)
            self._gradients[worker] = [torch.zeros_like(x) for x in self.model.parameters()]
        for worker, gradients in self._gradients.items():
            worker.receive()  # It has built its learner.
            worker.send((self._shared_weights, gradients))
            worker.receive()  # It has opened the shared memory.

    def update(self, settings: Settings, updates: int) -> UpdateResult:
        for name, weights in self._weights.items():
            self._shared_weights[name].copy_(weights)
        task = _Task(updates, settings.schedule, self._wants_example, self._wanted_position)
        self._wants_example = False
        while self._idle:
            self._idle.pop().send(task)

        if not self._arrived:
            self._arrived = ready(list(self._gradients))
        worker = self._arrived.pop(0)
        self._idle.append(worker)
        report: _Report = worker.receive()
        self._metrics = report.metrics | {"staleness": updates - report.updates}
        self._example = report.example or self._example

        for name, values in report.buffers.items():
            self._weights[name].copy_(torch.tensor(values))
        for parameter, gradient in zip(
            self.model.parameters(), self._gradients[worker], strict=True
        ):
            parameter.grad = gradient
        set_learning_rates(self.optimiser, settings_at(settings, updates))
        self.optimiser.step()
        return report.result

    def metrics(self) -> dict[str, float]:
        return self._metrics

    def example(self, before: Player, wanted: NDArray | None) -> InspectedMove | None:
        """The latest that a worker has sent. Workers choose one only when they are asked to."""
        self._wants_example = True
        self._wanted_position = wanted
        return self._example

    def close(self) -> None:
        for worker in self._gradients:
            worker.close()
        self._gradients = {}


class _GradientSender(SGD):
    """A worker's optimiser. Its step only copies the gradient to shared memory."""

    def __init__(self, _settings: Settings, model: nn.Module, gradients: list[Tensor]) -> None:
        super().__init__([{"params": list(model.parameters())}])
        self._gradients = gradients

    def step(self) -> None:
        for parameter, shared in zip(self.param_groups[0]["params"], self._gradients, strict=True):
            if parameter.grad is None:
                shared.zero_()
            else:
                shared.copy_(parameter.grad)


def _work(pipe: Connection, settings: Settings, opponent: Player | None) -> None:
    torch.set_num_threads(settings.threads)
    gradients: list[Tensor] = []
    learner = Learner(settings, {}, opponent, "cpu", partial(_GradientSender, gradients=gradients))
    pipe.send("started")
    shared_weights, shared_gradients = pipe.recv()
    gradients.extend(shared_gradients)
    pipe.send("ready")
    weights = learner.model.state_dict()
    buffer_names = [name for name, _ in learner.model.named_buffers() if name in weights]
    while True:
        task: _Task = pipe.recv()
        for name, shared in shared_weights.items():
            weights[name].copy_(shared)
        result = learner.update(replace(settings, schedule=task.schedule), task.updates)
        example = None
        if task.wants_example:
            player = player_of(settings, weights_of(learner.model), task.updates)
            example = learner.example(player, task.wanted_position)
        buffers = {name: weights[name].numpy() for name in buffer_names}
        numbers = UpdateResult._make(map(float, result))
        pipe.send(_Report(task.updates, numbers, learner.metrics(), example, buffers))
