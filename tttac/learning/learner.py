"""From play to a gradient: the half of an update that an A3C worker does too."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from tttac.agent.player import Player
from tttac.game.arrays import Host, to_host
from tttac.learning.batch import Batch, Losses
from tttac.learning.checkpoint import dials_at
from tttac.learning.methods import LOSSES
from tttac.learning.model import ActorCritic
from tttac.learning.probes import diagnose, pick_example
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition

WHITEN_EVERY = 6  # updates


class Report(NamedTuple):
    games: int
    wins: int
    losses: int
    metrics: dict[str, float]


class Learner:
    def __init__(self, settings: Settings, model: ActorCritic, opponent: Player | None) -> None:
        self._settings, self._model = settings, model
        self._games = SelfPlay(settings, model, opponent)
        self._last: tuple[Batch, Losses, dict[str, Tensor]] | None = None
        self._epsilon = 0.0

    def gradients(self, update: int) -> Iterator[Tensor]:
        """Play, then give a gradient for each optimiser step. Apply one before taking the next."""
        settings, dials = self._settings, dials_at(self._settings, update)
        if settings.precondition and (update % WHITEN_EVERY == 0 or not self._model.whiteners):
            self._model.refresh_whiteners()
        self._epsilon, self._last = dials.epsilon, None
        batch = self._games.play(_seed_of(settings.seed, update), dials.epsilon)
        for epoch in range(settings.epochs):
            now = self._games.look_again(dials.epsilon) if epoch else batch.seen
            losses = LOSSES[settings.method](batch, now, settings)
            entropy = batch.entropy(now)
            loss = losses.actor + losses.critic
            if dials.entropy:
                loss = loss - dials.entropy * entropy
            terms = {"loss": loss, "actor_loss": losses.actor, "critic_loss": losses.critic}
            self._last = batch, losses, terms | {"entropy": entropy}
            yield self._model.gradient(loss)

    def report(self) -> Report:
        """The last update's figures. On a GPU, this is the only wait for the device."""
        assert self._last is not None
        games, wins, losses = self._games.tally.tolist()
        return Report(games, wins, losses, {name: x.item() for name, x in self._last[2].items()})

    @torch.no_grad()
    def diagnostics(self) -> dict[str, float]:
        if self._last is None:
            return {}
        return diagnose(self._last[0], self._games.look_again(self._epsilon), self._settings.gamma)

    def example(self, wanted: Host | None) -> Transition | None:
        if self._last is None:
            return None
        batch, losses, _ = self._last
        return pick_example(batch, losses.advantage, self._games, self._settings, wanted)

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
