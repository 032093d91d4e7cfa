"""What the networks share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tttac.game.arrays import Host

HEAD_GAIN = 0.1
"""Small heads start near the uniform policy and a value of 0."""


class CellLinear(nn.Linear):
    """The same layer at every cell, for inputs with features first: (features, cells × games).

    With so few features, that product is about twice as fast as one with features last.
    """

    def forward(self, input: Tensor) -> Tensor:
        return self.weight @ input


def linear(inputs: int, outputs: int, gain: float = 1.0, bias: bool = True) -> nn.Linear:
    return _started(nn.Linear(inputs, outputs, bias), gain)


def cell_linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    return _started(CellLinear(inputs, outputs, bias=False), gain)


def _started(layer: nn.Linear, gain: float) -> nn.Linear:
    """Its outputs start at `gain` times the size of its inputs."""
    nn.init.normal_(layer.weight, std=gain / layer.in_features**0.5)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


class Encoder(nn.Module):
    """A module without weights: what it gives depends on the boards alone."""


class Wrapper(nn.Module):
    """A module that changes what another network sees or says."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.wrapped = network


def positions_of(boards: Tensor) -> Tensor:
    """Boards in the layout of the rules: int8 (cells, games)."""
    return boards.flatten(1).T.char().contiguous()


def native(boards: Tensor) -> Any:
    """Positions to count lines in. On a CPU, NumPy is quicker than torch at such small work."""
    positions = positions_of(boards)
    return positions.numpy() if boards.is_cpu else positions


def placed_on(device: torch.device) -> Callable[[Host], Any]:
    """Turns a table into what `native` positions on that device are."""
    return np.asarray if device.type == "cpu" else partial(torch.as_tensor, device=device)
