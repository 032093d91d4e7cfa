"""A speed-up: boards that were just encoded are not encoded again.

The boards of the 3×3 table never change. Elsewhere, each rollout begins where the last one ended.
"""

from typing import Any

from torch import Tensor, nn


class CachedEncoder(nn.Module):
    """It wraps a module that has no weights, so the result depends only on the boards."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder
        self._last: tuple[Tensor, Any] | None = None  # some boards, and their encoding

    def forward(self, boards: Tensor) -> Any:
        if self._last is None or not _are_equal(boards, self._last[0]):
            self._last = (boards, self.encoder(boards))
        return self._last[1]


def _are_equal(boards: Tensor, others: Tensor) -> bool:
    # On a GPU, a comparison of the contents would make the CPU wait for the device.
    return boards is others or (boards.is_cpu and boards.equal(others))
