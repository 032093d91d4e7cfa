"""What the networks share: their output, their layers, and the layouts of a board."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tttac.game.arrays import NDArray
from tttac.game.board import Board

HEAD_GAIN = 0.1
"""With small output layers, the first policy is nearly uniform and the first values are near 0."""


class NetworkOutput(NamedTuple):
    logits: Tensor  # (games, cells)
    values: Tensor  # (games,); or Q, (games, cells), until learning/q_values.py has computed V
    q: Tensor | None = None  # (games, cells)
    decisive_value: Tensor | None = None  # (games,): D(s), for the contempt aid


class Linear(nn.Linear):
    """A linear layer whose outputs start at `gain` times the size of its inputs."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0, bias: bool = True) -> None:
        super().__init__(inputs, outputs, bias)
        self.gain = gain

    def reset_parameters(self) -> None:
        # torch would draw from the global generator, which a user's code may be using.
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def draw_weights(self, generator: torch.Generator) -> None:
        nn.init.normal_(self.weight, std=self.gain / self.in_features**0.5, generator=generator)


class CellLinear(Linear):
    """The same layer at every cell, for inputs of the shape (features, cells × games).

    With so few features, this product is about twice as fast as one with the features last.
    """

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__(inputs, outputs, gain, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        return self.weight @ input


def initialise_weights(network: nn.Module, generator: torch.Generator) -> None:
    """Draw the first weights of every built-in layer. A user's layers initialise themselves."""
    for module in network.modules():
        draw_weights = getattr(module, "draw_weights", None)
        if draw_weights is not None:
            draw_weights(generator)


class Wrapper(nn.Module):
    """A module that changes the input or the output of another network."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.wrapped = network


def legal_moves(boards: Tensor) -> Tensor:
    """The action mask. The two axes of each board become one axis of cells."""
    return boards.flatten(-2) == 0


def positions_of(boards: Tensor) -> Tensor:
    """From boards to the layout that the rules use: int8, of the shape (cells, games)."""
    return boards.flatten(1).char().T.contiguous()


def boards_of(positions: Tensor, board: Board) -> Tensor:
    """From the layout of the rules to a network's input."""
    return positions.T.reshape(-1, board.rows, board.columns).float()


def positions_for_counting(boards: Tensor) -> Any:
    """Positions to count lines in. On a CPU they are a NumPy array, which is faster for that."""
    positions = positions_of(boards)
    return positions.numpy() if boards.is_cpu else positions


def array_converter(device: torch.device) -> Callable[[NDArray], Any]:
    """A function that converts a table to the kind of array that `native` gives on a device."""
    return np.asarray if device.type == "cpu" else partial(torch.as_tensor, device=device)
