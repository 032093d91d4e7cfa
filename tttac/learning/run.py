"""The run: the one object that the command line, the app and the tests all step."""

import time
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace

import torch
from torch import Tensor

from tttac.agent.network_player import NetworkPlayer, opinion_of_boards, unfolded
from tttac.agent.networks.q_values import EpsilonGreedy
from tttac.agent.player import Player
from tttac.agent.table import TablePlayer
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.tree import whole_game
from tttac.learning import assembly
from tttac.learning.aids.equal_weights import with_equal_weights
from tttac.learning.aids.table import TablePlay
from tttac.learning.batch import Batch
from tttac.learning.checkpoint import LARGEST_WEIGHT, Checkpoint, Counters
from tttac.learning.failures import diverged, explained
from tttac.learning.memory import check_memory
from tttac.learning.models import build_model, seeded, unwrapped
from tttac.learning.optimiser import Optimiser
from tttac.learning.players import player_of
from tttac.learning.probes import Probe
from tttac.learning.schedule import settings_at
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition
from tttac.learning.update import Loss, update

_LARGEST_VALUE = 100  # true values lie between −1 and +1


class Run:
    """A network, its optimiser, its games in flight and its counters."""

    def __init__(self, start: Checkpoint, device: str = "cpu", opponent: Player | None = None):
        self.settings, self.counters, self.device = start.settings, start.counters, device
        if (code := self.settings.code) and not code.loaded:
            raise UserError(
                f"this run learns with the {code.parts} in {code.name}, and a profile never runs "
                "code: name the file again, with --code"
            )
        check_memory(self.settings)
        self._start, self._threads_before = start, torch.get_num_threads()
        self._probe: Probe | None = None
        self._players: dict[int, NetworkPlayer] = {}  # by update: at most this one and the last
        try:
            self._set_up(start, opponent)
        except (RuntimeError, MemoryError) as error:
            raise explained(error, self.settings, device) from None

    def _set_up(self, start: Checkpoint, opponent: Player | None) -> None:
        settings = self.settings
        self.model = build_model(settings, start.weights, settings.board).to(self.device)
        self.games: SelfPlay = assembly.games_for(settings, self.model, opponent, self.device)
        self.optimiser = self._optimiser()
        self._method_loss = assembly.loss_for(settings)
        self._loss: Loss = self._probed_loss
        if settings.equal_weights:
            self._loss = with_equal_weights(self._loss, self.games)
        state = {name: torch.tensor(x) for name, x in start.state.items()}
        self.optimiser.load(state)
        if "games" in state:
            self.games.in_flight = self.games.from_positions(state["games"])
        self._tensors = unwrapped(self.model.state_dict().items())
        self._parameters = list(self.model.parameters())
        self._weights = self._before = self._flat_weights()

    def _optimiser(self) -> Optimiser:
        adam = assembly.adam_for(self.settings, self.model)
        return assembly.preconditioned(adam, self.settings, self.model)

    def step(self) -> None:
        """One update. If it fails, the run goes back to its last good weights."""
        began, counters, self._probe = time.perf_counter(), self.counters, None
        if torch.get_num_threads() != self.settings.threads:
            torch.set_num_threads(self.settings.threads)  # it holds for the calling thread
        try:
            with torch.enable_grad():
                games, wins, losses, largest_value = self._learn(counters.updates)
        except BaseException as error:
            self._go_back(self._weights)
            raise explained(error, self.settings, self.device) from error.__cause__
        weights = self._flat_weights()
        parameters = (
            torch.cat([x.flatten() for x in self._parameters]) if self.settings.code else weights
        )
        largest = parameters.detach().abs().max()
        if not (largest_value < _LARGEST_VALUE and largest < LARGEST_WEIGHT):  # or NaN
            # Sane values mean that the weights were good until this very step.
            self._go_back(self._weights if largest_value < _LARGEST_VALUE else self._before)
            self.optimiser.load({})  # it still points the wrong way
            raise diverged(self.settings, counters.updates + 1, bool(largest.isnan()))
        self._before, self._weights = self._weights, weights
        self.counters = Counters(
            counters.updates + 1,
            counters.games + int(games),
            counters.wins + int(wins),
            counters.losses + int(losses),
            counters.seconds + time.perf_counter() - began,
        )

    def _learn(self, updates: int) -> list[float]:
        """Gives the games finished, won and lost, and the largest value that the critic gave."""
        settings = settings_at(self.settings, updates)
        # A seed for each update, so that a run has no random state to store or carry to a GPU.
        seed = (settings.seed * 0x9E3779B97F4A7C15 + updates) % 2**64
        self.games.generator.manual_seed(seed ^ (seed >> 32))  # it reads only the low 32 bits
        self.optimiser.prepare(settings, updates)
        if isinstance(self.model, EpsilonGreedy):
            self.model.epsilon = settings.epsilon
        with seeded(seed // 2, self.device) if settings.code else nullcontext():
            batch = update(self.games, self._loss, self.optimiser, settings)
        moves = self.games.moves
        assert moves is not None
        games, decided = moves.done.sum() + self.games.left, moves.reward.abs().sum()
        lead = moves.reward.sum()
        counts = games, (decided + lead) / 2, (decided - lead) / 2, batch.value.detach().abs().max()
        return torch.stack(counts).tolist()  # on a GPU, the only wait for the device

    def _probed_loss(self, batch: Batch, settings: Settings) -> Tensor:
        for x in (batch.log_prob, batch.value, batch.q):
            if x is not None and x.requires_grad:
                x.retain_grad()  # the inspector reads each move's weight from these
        loss = self._method_loss(batch, settings)
        if self._probe is None and self.games.moves:
            self._probe = Probe(settings, self.games, self.games.moves, batch, loss.detach())
        return loss

    def _flat_weights(self) -> Tensor:
        return torch.cat(list(map(torch.flatten, self._tensors.values()))).float()

    def _by_name(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([x.numel() for x in self._tensors.values()])  # type: ignore[no-untyped-call]
        return {
            n: part.view(x.shape) for (n, x), part in zip(self._tensors.items(), parts, strict=True)
        }

    def _go_back(self, flat: Tensor) -> None:
        for name, weights in self._by_name(flat).items():
            self._tensors[name].copy_(weights)
        self._weights, self._probe, self._players = flat, None, {}
        self.model.train()

    # Looking at the run never changes it.

    def _frozen(self, flat: Tensor) -> Mapping[str, Host]:
        return {name: x.numpy() for name, x in self._by_name(flat.cpu()).items()}

    def weights(self) -> Mapping[str, Host]:
        return self._frozen(self._weights)

    def _table(self) -> TablePlayer | None:
        """Where the games come from a table, the agent's own is a moment's work."""
        if not isinstance(self.games, TablePlay):
            return None
        if isinstance(self.model, EpsilonGreedy):
            self.model.epsilon = settings_at(self.settings, self.counters.updates).epsilon
        try:
            table = opinion_of_boards(self.model.eval(), self.games.boards)
        finally:
            self.model.train()
        board = self.settings.board
        return TablePlayer(
            board, unfolded(table, whole_game(board)) if self.settings.symmetric else table
        )

    def player(self) -> NetworkPlayer:
        """The agent as it is now, frozen."""
        updates = self.counters.updates
        if updates not in self._players:
            self._players = {n: x for n, x in self._players.items() if n == updates - 1}
            self._players[updates] = player_of(
                self.settings, self.weights(), updates, self._table()
            )
        return self._players[updates]

    def _player_before(self) -> NetworkPlayer:
        updates = self.counters.updates - 1
        known = self._players.get(updates)
        return known or player_of(self.settings, self._frozen(self._before), updates)

    @property
    def metrics(self) -> dict[str, float]:
        """The last update's losses and entropy."""
        return self._probe.metrics() if self._probe else {}

    def diagnostics(self, after: Player) -> dict[str, float]:
        return self._probe.diagnostics(self._player_before(), after) if self._probe else {}

    def example(self, wanted: Host | None) -> Transition | None:
        return self._probe.example(self._player_before(), wanted) if self._probe else None

    def checkpoint(self) -> Checkpoint:
        state = self.optimiser.state()
        if self.games.in_flight is not None:
            state["games"] = self.games.as_positions(self.games.in_flight)
        return replace(
            self._start,
            settings=self.settings,
            weights=self.weights(),
            counters=self.counters,
            state={name: x.to("cpu", copy=True).numpy() for name, x in state.items()},
            table=self.player().table,
        )

    def close(self) -> None:
        """Give torch back its threads."""
        torch.set_num_threads(self._threads_before)
