"""A model and an environment that record what a training loop does with them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import NetworkOutput
from tttac.envs import GameEnv
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC

CELLS = CLASSIC.cells
ROWS = 3**CELLS
# The weights change the outputs so little that a loop which clips its gradients never has to.
_SENSITIVITY = 1e-3
_MOST_CALLS_BETWEEN_YIELDS = 200


class NoYieldError(Exception):
    """The loop goes on and on without yielding."""


@dataclass
class RecordedMove:
    """One move, the table's outputs when it was played, and the gradients that followed it."""

    row: int
    next_row: int
    turn: int
    action: int
    legal: Tensor
    logits: Tensor
    value: float
    next_value: float
    reward: float
    done: bool
    gradients: dict[str, dict[int, Tensor]] = field(default_factory=dict)
    """For "actor" and "critic": each row of the table that has a gradient."""
    stepped_twice: bool = False

    @property
    def probs(self) -> Tensor:
        return self.logits.masked_fill(~self.legal, -torch.inf).softmax(0)

    def rows(self, head: str) -> set[int]:
        return set(self.gradients.get(head, {}))

    def gradient(self, head: str) -> Tensor:
        """The gradient of the logits of s, or of V(s)."""
        zeros = torch.zeros(CELLS if head == "actor" else 1)
        return self.gradients.get(head, {}).get(self.row, zeros)


class Table(nn.Module):
    """Random logits and a random value for every position, even where the game has ended."""

    def __init__(self) -> None:
        super().__init__()
        self.logits = 1.2 * torch.randn(ROWS, CELLS)
        self.values = 1.6 * torch.rand(ROWS) - 0.8
        # The trunk changes no output. It only shows whether the loop trains all the weights.
        self.trunk = nn.Parameter(torch.zeros(1))
        self.actor = nn.Parameter(torch.zeros(ROWS, CELLS))
        self.critic = nn.Parameter(torch.zeros(ROWS, 1))
        self.calls_since_yield = 0

    def count_call(self) -> None:
        self.calls_since_yield += 1
        if self.calls_since_yield > _MOST_CALLS_BETWEEN_YIELDS:
            raise NoYieldError

    def forward(self, boards: Tensor | NDArray) -> NetworkOutput:
        self.count_call()
        rows = rows_of(boards)
        logits = self.logits[rows] + _SENSITIVITY * self.actor[rows]
        values = self.values[rows] + _SENSITIVITY * self.critic[rows, 0] + 0 * self.trunk
        return NetworkOutput(logits, values)


def rows_of(boards: Tensor | NDArray) -> Tensor:
    """A position's row is its cells, read as a number in base 3."""
    digits = torch.as_tensor(boards).reshape(-1, CELLS).long() % 3
    return (digits * 3 ** torch.arange(CELLS)).sum(1)


class RecordingEnv(GameEnv):
    def __init__(self, table: Table) -> None:
        super().__init__(CLASSIC)
        self.np_random = np.random.default_rng(0)
        self.moves: list[RecordedMove] = []
        self._table = table
        self._state = np.zeros(CELLS, np.float32)
        self.optimisers: dict[str, set[torch.optim.Optimizer]] = {}
        """For each of the table's weights, the optimisers that have stepped it."""
        self._weights_before: dict[str, Tensor] = {}

    def reset(self, **arguments: Any) -> tuple[NDArray, dict[str, Any]]:
        self._table.count_call()
        state, info = super().reset(**arguments)
        self._state = state.copy()
        return state, info

    def step(self, action: Any) -> tuple[NDArray, float, bool, bool, dict[str, Any]]:
        next_state, reward, done, truncated, info = super().step(action)
        if not self.optimisers:
            self._record_changes_by_hand()
        boards = np.stack([self._state, next_state])
        row, next_row = rows_of(boards).tolist()
        with torch.no_grad():
            output = self._table(boards)
        move = RecordedMove(
            row=row,
            next_row=next_row,
            turn=int((self._state > 0).sum()),
            action=int(torch.as_tensor(action)),
            legal=torch.as_tensor(self._state == 0),
            logits=output.logits[0],
            value=output.values[0].item(),
            next_value=output.values[1].item(),
            reward=reward,
            done=done,
        )
        self.moves.append(move)
        self._state = next_state.copy()
        return next_state, reward, done, truncated, info

    def before_optimiser_step(self, optimiser: torch.optim.Optimizer, *_: object) -> None:
        """torch calls this for every optimiser, so it looks only at those of the table."""
        heads = {id(weights): head for head, weights in self._table.named_parameters()}
        for group in optimiser.param_groups:
            sign = -1 if group.get("maximize") else 1
            for weights in group["params"]:
                if id(weights) in heads and weights.grad is not None and self.moves:
                    self.optimisers.setdefault(heads[id(weights)], set()).add(optimiser)
                    self._record(heads[id(weights)], sign * weights.grad)

    def _record_changes_by_hand(self) -> None:
        """A loop may write `weights -= rate * weights.grad` itself, as the textbook does."""
        for head, weights in self._table.named_parameters():
            if head in self._weights_before:
                self._record(head, self._weights_before[head] - weights.detach())
            self._weights_before[head] = weights.detach().clone()

    def _record(self, head: str, gradient: Tensor) -> None:
        if head == "trunk":
            return
        rows = gradient.abs().sum(1).nonzero().flatten()
        if len(rows) > 0:
            move = self.moves[-1]
            move.stepped_twice |= head in move.gradients
            move.gradients[head] = dict(zip(rows.tolist(), gradient[rows], strict=True))
