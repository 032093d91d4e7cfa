"""Running a user's whole training loop, `train(model, env, settings)`, one move at a time."""

import inspect
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.player import Player
from tttac.envs import GameEnv
from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.learning.guards import checked_definition, describe, error_in
from tttac.learning.learner import UpdateResult
from tttac.learning.models import build_model
from tttac.learning.seeding import seed_of_update, seeded
from tttac.learning.settings import Settings
from tttac.usercode import UserCode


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


class LoopLearner:
    """The loop owns its optimiser and its game. After an error or on resuming, it starts again."""

    def __init__(
        self, settings: Settings, weights: Mapping[str, NDArray], opponent: Player | None
    ) -> None:
        assert settings.code is not None and opponent is not None
        self._code = settings.code
        self._train = checked_definition(settings.code, "train")
        if not inspect.isgeneratorfunction(self._train):
            problem = "train must yield the loss after each optimiser step"
            raise error_in(self._code, self._train, problem)
        self.model = build_model(settings, weights, settings.board)
        self._env = _CountingEnv(opponent, settings.seat)
        self._losses: Iterator[object] | None = None
        self._metrics: dict[str, float] = {}

    def update(self, settings: Settings, updates: int) -> UpdateResult:
        seed = seed_of_update(settings.seed, updates)
        rewards = self._env.final_rewards
        rewards.clear()
        with seeded(seed):
            loss = self._next_loss(settings, seed)
        if isinstance(loss, Tensor) and loss.numel() == 1:
            loss = loss.item()
        if not isinstance(loss, int | float | np.number):
            problem = f"train must yield the loss as one number, not {describe(loss)}"
            raise error_in(self._code, self._train, problem)
        if not math.isfinite(loss):
            raise error_in(self._code, self._train, "train yielded a loss that is NaN or infinite")
        self._metrics = {"loss": float(loss)}
        return UpdateResult(len(rewards), rewards.count(1), rewards.count(-1), largest_value=0)

    def _next_loss(self, settings: Settings, seed: int) -> object:
        with UserCode("train", self._train):
            for loss in self._losses or ():
                return loss
            # The loop has not begun yet, or it has played as many games as it wanted to.
            self._env.np_random = np.random.default_rng(seed)
            model = ObservationModel(self.model, settings.board)
            self._losses = losses = self._train(model, self._env, settings)
            for loss in losses:
                return loss
        raise error_in(self._code, self._train, "train ended before it had yielded a loss")

    def state_dict(self) -> dict[str, Tensor]:
        return {}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._losses = None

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
