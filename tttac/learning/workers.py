"""A3C's worker processes.

A worker copies the shared weights without a lock, plays, and pushes its gradient. The run applies
each gradient as it arrives and sends that worker round again, so a run that is not stepped leaves
its workers asleep.
"""

from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection

import torch
import torch.multiprocessing  # teaches pickle to pass tensors as shared memory
from torch import Tensor

from tttac.agent.player import Player
from tttac.game.arrays import Host
from tttac.learning.checkpoint import network_of
from tttac.learning.learner import Learner, Report
from tttac.learning.model import ActorCritic
from tttac.learning.processes import Child, ready
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition


def _work(pipe: Connection, settings: Settings, opponent: Player | None) -> None:
    torch.set_num_threads(settings.threads)
    pipe.send("started")
    shared, outbox = pipe.recv()
    model = ActorCritic(network_of(settings), shared.clone())
    learner = Learner(settings, model, opponent)
    pipe.send("ready")
    while True:
        update, wanted = pipe.recv()
        model.flat.copy_(shared)
        for gradient in learner.gradients(update):
            outbox.copy_(gradient)
        pipe.send((update, learner.report(), learner.example(wanted)))


class Workers:
    """Stands in for a `Learner`, with gradients that come from other processes."""

    def __init__(self, settings: Settings, model: ActorCritic, opponent: Player | None) -> None:
        self._outboxes: dict[Child, Tensor] = {}
        self._arrived: list[Child] = []
        self._example: Transition | None = None
        self._wanted: Host | None = None
        try:
            for index in range(settings.workers):
                own = replace(settings, seed=settings.seed * settings.workers + index)
                child = Child(f"A3C worker {index + 1}", _work, own, opponent)
                self._outboxes[child] = torch.zeros_like(model.flat)
            for child, outbox in self._outboxes.items():
                child.receive()
                child.send((model.flat, outbox))
                child.receive()
        except BaseException:
            self.close()
            raise
        self._idle = list(self._outboxes)

    def gradients(self, update: int) -> Iterator[Tensor]:
        while self._idle:
            self._idle.pop().send((update, self._wanted))
        self._arrived = self._arrived or ready(list(self._outboxes))
        child = self._arrived.pop(0)
        begun_at, self._report, self._example = child.receive()
        self._report.metrics["staleness"] = update - begun_at
        self._idle.append(child)
        yield self._outboxes[child]

    def report(self) -> Report:
        report: Report = self._report
        return report

    def diagnostics(self) -> dict[str, float]:
        return {}

    def example(self, wanted: Host | None) -> Transition | None:
        self._wanted = wanted
        return self._example

    def state(self) -> dict[str, Host]:
        return {}

    def restore(self, state: dict[str, Host]) -> None:
        """Workers begin new games: their order of arrival could not be repeated anyway."""

    def forget(self) -> None:
        self._example = None

    def close(self) -> None:
        for child in self._outboxes:
            child.close()
        self._outboxes = {}
