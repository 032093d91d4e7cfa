"""A speed-up: boards that were just encoded are not encoded again.

A table's boards never change, and elsewhere each batch begins where the last one ended.
"""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn

from tttac.agent.networks.layers import Encoder


def remember_encodings(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, Encoder):
            module.forward = _remembering(module.forward)


def _remembering(encode: Callable[[Tensor], Any]) -> Callable[[Tensor], Any]:
    last: tuple[Tensor, Any] | None = None

    def remembered(boards: Tensor) -> Any:
        nonlocal last
        # On a GPU, comparing would mean waiting for the device.
        if last is None or not (last[0] is boards or (boards.is_cpu and last[0].equal(boards))):
            last = boards, encode(boards)
        return last[1]

    return remembered
