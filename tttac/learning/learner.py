"""From play to a gradient: the half of an update that an A3C worker does too."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from tttac.agent.network import Outputs
from tttac.agent.player import Player
from tttac.game.arrays import Array, Host, to_host
from tttac.learning.batch import Batch
from tttac.learning.checkpoint import dials_at
from tttac.learning.methods import LOSSES
from tttac.learning.model import ActorCritic
from tttac.learning.probes import diagnose, pick_example
from tttac.learning.replay import Replayed
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition

WHITEN_EVERY = 6  # updates


class Report(NamedTuple):
    games: int
    wins: int
    losses: int
    metrics: dict[str, float]


class Lesson(NamedTuple):
    """What one pass over a batch found."""

    batch: Batch
    advantage: Tensor
    metrics: dict[str, Tensor]
    gradients: tuple[Tensor, ...]


class Learner:
    def __init__(self, settings: Settings, model: ActorCritic, opponent: Player | None) -> None:
        self._settings, self._model = settings, model
        self._games = games = SelfPlay(settings, model, opponent)
        self._last: Lesson | None = None
        self._epsilon = 0.0
        self._first_pass: Callable[..., tuple[Lesson, Array | None]] = self._play_and_learn
        self._later_pass: Callable[..., Lesson] = self._learn_again
        if model.flat.is_cuda and games.world.stays_on_device:
            self._first_pass = Replayed(self._first_pass, games.generator)
            self._later_pass = Replayed(self._later_pass, games.generator)

    def _learn(self, batch: Batch, now: Outputs, bonus: float) -> Lesson:
        losses = LOSSES[self._settings.method](batch, now, self._settings)
        entropy = batch.entropy(now)
        loss = losses.actor + losses.critic
        if self._settings.entropy:
            loss = loss - bonus * entropy
        terms = {"loss": loss, "actor_loss": losses.actor, "critic_loss": losses.critic}
        metrics = terms | {"entropy": entropy}
        return Lesson(batch, losses.advantage, metrics, self._model.gradients(loss))

    def _play_and_learn(
        self, states: Array | None, bonus: float, epsilon: float
    ) -> tuple[Lesson, Array | None]:
        self._model.layer_inputs.clear()
        batch, states = self._games.play(states, epsilon)
        return self._learn(batch, batch.seen, bonus), states

    def _learn_again(self, bonus: float, epsilon: float) -> Lesson:
        assert self._last is not None
        return self._learn(self._last.batch, self._games.look_again(epsilon), bonus)

    def gradients(self, update: int) -> Iterator[Tensor]:
        """Play, then give a gradient for each optimiser step. Apply one before taking the next."""
        settings, model, games = self._settings, self._model, self._games
        _, bonus, self._epsilon = dials_at(settings, update)
        self._last = None
        states = games.begin(_seed_of(settings.seed, update))
        self._last, games.states = self._first_pass(states, bonus, self._epsilon)
        if settings.precondition and (update % WHITEN_EVERY == 0 or not model.whiteners):
            model.refresh_whiteners()
        for epoch in range(settings.epochs):
            if epoch:
                self._last = self._later_pass(bonus, self._epsilon)
            yield model.direction(self._last.gradients)

    def report(self) -> Report:
        """The last update's figures. On a GPU, this is the first wait for the device."""
        assert self._last is not None
        games, wins, losses = self._games.tally.tolist()
        metrics = {name: x.item() for name, x in self._last.metrics.items()}
        return Report(games, wins, losses, metrics)

    @torch.no_grad()
    def diagnostics(self) -> dict[str, float]:
        if self._last is None:
            return {}
        now = self._games.look_again(self._epsilon)
        return diagnose(self._last.batch, now, self._settings.gamma)

    def example(self, wanted: Host | None) -> Transition | None:
        if self._last is None:
            return None
        batch, advantage, *_ = self._last
        return pick_example(batch, advantage, self._games, self._settings, wanted)

    def state(self) -> dict[str, Host]:
        state = {f"whitener_{name}": to_host(x) for name, x in self._model.whiteners.items()}
        if self._games.states is not None:
            state["games"] = self._games.world.positions(self._games.states)
        return state

    def restore(self, state: dict[str, Host]) -> None:
        for name in self._model.weights:
            if (whitener := state.get(f"whitener_{name}")) is not None:
                self._model.whiteners[name] = torch.tensor(whitener, device=self._model.flat.device)
        if "games" in state:
            self._games.states = self._games.world.states(state["games"])

    def forget(self) -> None:
        """Drop the last batch, whose figures no longer describe the network."""
        self._last = None

    def close(self) -> None:
        self.forget()


def _seed_of(seed: int, update: int) -> int:
    """A seed for one update, so that a run has no random state to store or carry to a GPU."""
    mixed = (seed * 0x9E3779B97F4A7C15 + update) % 2**64
    return mixed ^ (mixed >> 32)  # torch's CPU generator reads only the low 32 bits
