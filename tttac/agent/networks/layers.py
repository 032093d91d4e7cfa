"""What the networks share."""

from torch import Tensor, nn

HEAD_GAIN = 0.1
"""Small heads start near the uniform policy and a value of 0."""


def linear(inputs: int, outputs: int, gain: float = 1.0, bias: bool = True) -> nn.Linear:
    """A layer whose outputs start at `gain` times the size of its inputs."""
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.normal_(layer.weight, std=gain / inputs**0.5)
    if bias:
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
