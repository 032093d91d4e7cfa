"""Running a user's whole training loop, `train(model, env, settings)`, one move at a time."""

import inspect
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.player import Player
from tttac.envs import GameEnv
from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.learning.code import Code
from tttac.learning.guards import checked_definition, describe, error_in
from tttac.learning.learner import UpdateResult
from tttac.learning.models import build_model
from tttac.learning.seeding import seed_of_update, seeded
from tttac.learning.settings import Settings
from tttac.support.errors import UserCodeError
from tttac.usercode import UserCode

_ENDED = object()


class ObservationModel(nn.Module):
    """The model that a loop is given. It takes the environment's observations, too.

    For one board of the shape (cells,) or (rows, columns), it returns logits of the shape (cells,)
    and one value. For a batch, it returns (games, cells) and (games,), as every `Model` does.
    """

    def __init__(self, network: nn.Module, board: Board) -> None:
        super().__init__()
        self.network = network
        self.board = board

    def forward(self, observations: Tensor | NDArray) -> tuple[Tensor, Tensor]:
        board = self.board
        inputs = torch.as_tensor(observations, dtype=torch.float32)
        output = self.network(inputs.reshape(-1, board.rows, board.columns))
        if inputs.shape in ((board.cells,), (board.rows, board.columns)):
            return output.logits[0], output.values[0]
        return output.logits, output.values


class _CountingEnv(GameEnv):
    def __init__(self, opponent: Player, seat: str) -> None:
        super().__init__(opponent.board, Agent("opponent", opponent), seat)
        self.final_rewards: list[float] = []

    def step(self, action: Any) -> tuple[NDArray, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super().step(action)
        if terminated:
            self.final_rewards.append(reward)
        return observation, reward, terminated, truncated, info


class UsersLoop:
    """A user's `train`, advanced one yield at a time. If it ends, it is started again."""

    def __init__(self, code: Code, network: nn.Module, env: GameEnv) -> None:
        self._code = code
        self._train = checked_definition(code, "train")
        if not inspect.isgeneratorfunction(self._train):
            raise self._error("write `yield loss.item()` in train, after each optimiser step")
        self._model = ObservationModel(network, env.board)
        self._env = env
        self._losses: Iterator[object] = iter(())

    def restart(self) -> None:
        self._losses = iter(())

    def next_loss(self, settings: Settings, seed: int) -> float:
        with UserCode("train", self._train), _all_generators_seeded(seed):
            loss = next(self._losses, _ENDED)
            if loss is _ENDED:
                self._env.np_random = np.random.default_rng(seed)
                self._losses = self._train(self._model, self._env, settings)
                loss = next(self._losses, _ENDED)

        if loss is _ENDED:
            raise self._error("train ended before it had yielded a loss")
        if isinstance(loss, Tensor | np.ndarray) and math.prod(loss.shape) == 1:
            loss = loss.item()
        if not isinstance(loss, int | float | np.number):
            raise self._error(f"train must yield the loss as one number, not {describe(loss)}")
        if not math.isfinite(loss):
            raise self._error("train yielded a loss that is NaN or infinite")
        return float(loss)

    def _error(self, problem: str) -> UserCodeError:
        return error_in(self._code, self._train, problem)


@contextmanager
def _all_generators_seeded(seed: int) -> Iterator[None]:
    """A loop may sample its moves with torch, NumPy or `random`."""
    with seeded(seed):
        python_state = random.getstate()
        numpy_state = np.random.get_state()
        random.seed(seed)
        np.random.seed(random.getrandbits(32))
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


class LoopLearner:
    """The loop owns its optimiser and its game. After an error or on resuming, it starts again."""

    def __init__(
        self, settings: Settings, weights: Mapping[str, NDArray], opponent: Player | None
    ) -> None:
        assert settings.code is not None and opponent is not None
        self.model = build_model(settings, weights, settings.board)
        self._env = _CountingEnv(opponent, settings.seat)
        self._loop = UsersLoop(settings.code, self.model, self._env)
        self._metrics: dict[str, float] = {}

    def update(self, settings: Settings, updates: int) -> UpdateResult:
        rewards = self._env.final_rewards
        rewards.clear()
        loss = self._loop.next_loss(settings, seed_of_update(settings.seed, updates))
        self._metrics = {"loss": loss}
        return UpdateResult(len(rewards), rewards.count(1), rewards.count(-1), largest_value=0)

    def state_dict(self) -> dict[str, Tensor]:
        return {}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._loop.restart()

    def table(self, settings: Settings, updates: int) -> None:
        return None

    def metrics(self) -> dict[str, float]:
        return self._metrics

    def diagnostics(self, before: Player, after: Player) -> dict[str, float]:
        return {}

    def example(self, before: Player, wanted: NDArray | None) -> None:
        return None

    def close(self) -> None:
        self._env.close()
