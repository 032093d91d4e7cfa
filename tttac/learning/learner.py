"""The learner: the plain parts of an update, and the aids that a run's settings add to them."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import boards_of, positions_of
from tttac.agent.player import Player
from tttac.agent.table import TablePlayer
from tttac.game.arrays import NDArray
from tttac.learning.aids.abandon import abandon_drawn_games
from tttac.learning.aids.contempt import with_contempt
from tttac.learning.aids.equal_weights import with_equal_weights
from tttac.learning.aids.explore import exploring_starts
from tttac.learning.aids.precondition import Preconditioned
from tttac.learning.aids.table import TableCollector, TableRules
from tttac.learning.algorithm import algorithm_with
from tttac.learning.guards import guarded_functions, guarded_loss
from tttac.learning.inspection import InspectedMove, UpdateRecorder
from tttac.learning.models import build_model, unwrapped
from tttac.learning.optimiser import SGD, Adam, Optimiser, ParameterGroup
from tttac.learning.q_values import EpsilonGreedy
from tttac.learning.rollout import Collector, EvaluationModeCollector, RolloutCollector
from tttac.learning.schedule import settings_at
from tttac.learning.seeding import seed_generator, seed_of_update, seeded
from tttac.learning.settings import Settings
from tttac.learning.update import Loss, update
from tttac.learning.vector_env import BoardRules, GameRules, OpponentEnv, VectorEnv
from tttac.support.errors import UserError


class UpdateResult(NamedTuple):
    """Each field is one number. As a tensor, it does not make the CPU wait for a GPU."""

    games: Tensor | float  # how many ended
    wins: Tensor | float
    losses: Tensor | float
    largest_value: Tensor | float  # the largest |V(s)|, which shows when training has diverged


class Learner:
    def __init__(
        self,
        settings: Settings,
        weights: Mapping[str, NDArray],
        opponent: Player | None,
        device: str,
        make_optimiser: Callable[[Settings, nn.Module], Optimiser],
    ) -> None:
        self.device = device
        self.algorithm = algorithm_with(guarded_functions(settings.code))
        self.model = build_model(
            settings, weights, settings.board, self.algorithm, cache_encodings=settings.aids
        ).to(device)
        self.optimiser = make_optimiser(settings, self.model)
        if settings.precondition:
            self.optimiser = Preconditioned(self.optimiser, unwrapped(self.model.named_modules()))

        # The games of the 3×3 table are played on the CPU, wherever the network is.
        self.generator = torch.Generator("cpu" if settings.plays_from_a_table else device)
        self.env = make_env(settings, opponent, self.generator, device)
        self.collector: Collector
        if settings.plays_from_a_table:
            self.collector = TableCollector(self.model, self.env, settings, self.generator, device)
        elif settings.own_model:
            self.collector = EvaluationModeCollector(
                self.model, self.env, self.algorithm, self.generator
            )
        else:
            self.collector = RolloutCollector(self.model, self.env, self.algorithm, self.generator)

        self.recorder = UpdateRecorder()
        self.loss_function = self.recorder.watch(method_loss(settings))
        if settings.equal_weights:
            self.loss_function = with_equal_weights(self.loss_function)
        self._board = settings.board
        self._abandons_games = "abandon" in settings.aids_in_use()

    def update(self, settings: Settings, updates: int) -> UpdateResult:
        """Make the update that follows `updates` earlier ones."""
        settings = settings_at(settings, updates)
        set_learning_rates(self.optimiser, settings)
        self._set_epsilon(settings)
        if isinstance(self.optimiser, Preconditioned):
            self.optimiser.measure_inputs_if_due(updates)
        seed = seed_of_update(settings.seed, updates)
        seed_generator(self.generator, seed)
        self.recorder.clear()
        self.env.prepare()

        with seeded(seed // 2, self.device) if settings.code else nullcontext():
            batch = update(
                self.collector, self.algorithm, self.loss_function, self.optimiser, settings
            )

        games = batch.done.sum()
        if settings.whole_games:
            self.env.needs_reset = True
        elif self._abandons_games:
            games += abandon_drawn_games(self.env, settings)
        wins = batch.reward.clamp(min=0).sum()  # Each reward is +1, 0 or −1.
        losses = wins - batch.reward.sum()
        return UpdateResult(games, wins, losses, batch.value.detach().abs().amax())

    def _set_epsilon(self, settings: Settings) -> None:
        if isinstance(self.model, EpsilonGreedy):
            self.model.epsilon = settings.epsilon

    def state_dict(self) -> dict[str, Tensor]:
        """Everything besides the weights that the next update depends on."""
        state = self.optimiser.state_dict()
        if not self.env.needs_reset:
            state["games"] = self.env.positions
        return state

    def state_for_profile(self, state: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """A profile stores the games as (cells, games), even if the rules use table indices."""
        if "games" not in state:
            return dict(state)
        return {**state, "games": positions_of(self.env.rules.to_boards(state["games"]))}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self.optimiser.load_state_dict(state)
        games = state.get("games")
        self.env.needs_reset = games is None
        if games is not None:
            if games.ndim == 2:  # See `state_for_profile`.
                games = self.env.rules.from_boards(boards_of(games, self._board))
            self.env.positions = games
        self.recorder.clear()

    def table(self, settings: Settings, updates: int) -> TablePlayer | None:
        """The network's answer in every position, if the collector can give it cheaply."""
        if not isinstance(self.collector, TableCollector):
            return None
        self._set_epsilon(settings_at(settings, updates))
        return self.collector.table()

    def metrics(self) -> dict[str, float]:
        return self.recorder.metrics()

    def diagnostics(self, before: Player, after: Player) -> dict[str, float]:
        return self.recorder.diagnostics(before, after)

    def example(self, before: Player, wanted: NDArray | None) -> InspectedMove | None:
        return self.recorder.example(before, wanted)

    def close(self) -> None:
        """There is nothing to release."""


def method_loss(settings: Settings) -> Loss:
    code = settings.code
    loss = guarded_loss(code) if code and code.has_loss else settings.declared.loss
    return with_contempt(loss) if settings.contempt else loss


def make_env(
    settings: Settings, opponent: Player | None, generator: torch.Generator, device: str
) -> VectorEnv:
    rules: GameRules
    if settings.plays_from_a_table:
        rules = TableRules(settings.board)
    else:
        rules = BoardRules(settings.board, device)

    if settings.explore:
        start_positions = exploring_starts(settings, rules, generator)
    else:
        start_positions = partial(rules.empty.tile, settings.batch)

    if opponent is None:
        return VectorEnv(rules, start_positions)
    return OpponentEnv(rules, start_positions, rules.policy_of(opponent), settings.seat, generator)


def make_optimiser(settings: Settings, model: nn.Module) -> Optimiser:
    """With `critic_rate`, the weights that only the critic uses are a second parameter group."""
    parameters = unwrapped(model.named_parameters())
    groups = [_parameter_group(parameters, settings.rate)]
    if settings.critic_rate is not None:
        of_critic = _critic_parameters(settings, model)
        others = {name: x for name, x in parameters.items() if name not in of_critic}
        groups = [
            _parameter_group(others, settings.rate),
            _parameter_group(of_critic, settings.critic_rate),
        ]
    if settings.optimiser == "sgd":
        return SGD(groups)
    return Adam(groups, betas=(settings.momentum, settings.memory))


def _parameter_group(parameters: Mapping[str, nn.Parameter], rate: float) -> ParameterGroup:
    return {"params": list(parameters.values()), "param_names": list(parameters), "lr": rate}


def _critic_parameters(settings: Settings, model: nn.Module) -> dict[str, nn.Parameter]:
    """The weights that the logits do not depend on, whatever their layers are called."""
    parameters = unwrapped(model.named_parameters())
    device = next(model.parameters()).device
    boards = torch.zeros(2, settings.board.rows, settings.board.columns, device=device)
    with torch.enable_grad():
        logits = model.eval()(boards).logits
        if logits.requires_grad:
            logits.sum().backward()
    of_critic = {name: x for name, x in parameters.items() if x.requires_grad and x.grad is None}
    model.train().zero_grad()
    if not of_critic:
        raise UserError(
            "critic-rate needs a layer that only the critic uses, "
            "but the logits depend on every layer of this Model"
        )
    return of_critic


def set_learning_rates(optimiser: Optimiser, settings: Settings) -> None:
    rates = [settings.rate, settings.critic_rate]
    for group, rate in zip(optimiser.param_groups, rates, strict=False):
        group["lr"] = rate
