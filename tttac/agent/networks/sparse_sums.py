"""Sums over each line's cells, and over each cell's lines.

Each sum is a product with a matrix of zeros and ones. A line holds only k cells, so on a CPU
adding those rows is 5 to 30 times as fast, and 2 to 4 times as fast as torch's sparse tensors.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from tttac.game.board import Board
from tttac.game.rules import winning_lines


class RowSums(nn.Module):
    """`matrix @ x`, for an x of `depth` matrices."""

    matrix: Tensor

    def __init__(self, matrix: Tensor, depth: int) -> None:
        super().__init__()
        self.register_buffer("matrix", matrix, persistent=False)
        self._bags = (_bags(matrix, depth), _bags(matrix.T, depth))

    def forward(self, x: Tensor) -> Tensor:
        if not x.is_cpu:
            return self.matrix @ x
        sums: Tensor = _SparseProduct.apply(x, *self._bags)  # type: ignore[no-untyped-call]
        return sums


def line_sums(board: Board, depth: int) -> tuple[RowSums, RowSums]:
    """From cells to lines, and from lines to cells."""
    return RowSums(_incidence(board), depth), RowSums(_incidence(board).T, depth)


@cache
def _incidence(board: Board) -> Tensor:
    """1 where a line holds a cell: (lines, cells)."""
    lines = torch.tensor(winning_lines(board)[0]).T
    return torch.zeros(len(lines), board.cells).scatter_(1, lines, 1.0)


def _bags(matrix: Tensor, depth: int) -> tuple[Tensor, Tensor]:
    """The input of `embedding_bag`: the rows to add, and where the rows of each sum start."""
    rows = matrix.shape[1] * torch.arange(depth)[:, None] + matrix.nonzero()[:, 1]
    counts = matrix.count_nonzero(1).repeat(depth)
    return rows.flatten(), counts.cumsum(0) - counts


def _sum_rows(x: Tensor, bags: tuple[Tensor, Tensor]) -> Tensor:
    rows = x.detach().flatten(0, 1).contiguous()
    sums = nn.functional.embedding_bag(bags[0], rows, bags[1], mode="sum")
    return sums.view(len(x), -1, x.shape[2])


class _SparseProduct(torch.autograd.Function):
    """The backward pass multiplies by the transpose. That of `embedding_bag` sorts every time."""

    @staticmethod
    def forward(context: Any, x: Tensor, bags: Any, transposed: Any) -> Tensor:
        context.transposed = transposed
        return _sum_rows(x, bags)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _sum_rows(gradient, context.transposed), None, None
