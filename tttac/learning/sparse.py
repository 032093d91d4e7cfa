"""A matrix of zeros and ones that multiplies by adding rows.

A line holds k cells of up to 225, so on a CPU this is 5 to 30 times as fast as a dense product, and
2 to 4 times as fast as torch's sparse tensors.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tttac.game.arrays import Host


class SparseMatrix:
    """Stands in for `matrix` in `matrix @ x` and `matrix.T @ x`, for x of `depth` matrices."""

    def __init__(self, matrix: Host, depth: int) -> None:
        self._matrix, self._depth = matrix, depth
        rows, columns = matrix.nonzero()
        self._terms = torch.tensor((matrix.shape[1] * np.arange(depth)[:, None] + columns).ravel())
        counts = np.tile(np.bincount(rows, minlength=len(matrix)), depth)
        self._starts = torch.tensor(counts.cumsum() - counts)

    @cached_property
    def T(self) -> "SparseMatrix":  # noqa: N802
        return SparseMatrix(self._matrix.T, self._depth)

    def __matmul__(self, x: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self, x)  # type: ignore[no-untyped-call]
        return product

    def times(self, x: Tensor) -> Tensor:
        """The product, without a gradient."""
        rows = x.detach().flatten(0, 1).contiguous()
        sums = torch.nn.functional.embedding_bag(self._terms, rows, self._starts, mode="sum")
        return sums.view(self._depth, -1, x.shape[2])


class _Product(torch.autograd.Function):
    """The gradient is the transpose's product; `embedding_bag`'s own would sort on every call."""

    @staticmethod
    def forward(context: Any, matrix: SparseMatrix, x: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix.times(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.T.times(gradient)
