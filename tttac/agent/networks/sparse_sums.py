"""Sums over each line's cells, and over each cell's lines.

Plainly, each is a product with a matrix of zeros and ones. A line holds only k cells, so on a CPU
adding those rows is 5 to 30 times as fast, and 2 to 4 times as fast as torch's sparse tensors.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from tttac.game.board import Board
from tttac.game.rules import winning_lines


class RowSums(nn.Module):
    """`matrix @ x`, over the first dimension of x."""

    matrix: Tensor

    def __init__(self, matrix: Tensor) -> None:
        super().__init__()
        self.register_buffer("matrix", matrix, persistent=False)
        self._bags = _bags(matrix), _bags(matrix.T)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(1)
        sums: Tensor = _Sparse.apply(rows, *self._bags) if x.is_cpu else self.matrix @ rows  # type: ignore[no-untyped-call]
        return sums.view(-1, *x.shape[1:])


def line_sums(board: Board) -> tuple[RowSums, RowSums]:
    """From cells to lines, and from lines to cells."""
    return RowSums(_incidence(board)), RowSums(_incidence(board).T)


@cache
def _incidence(board: Board) -> Tensor:
    """1 where a line holds a cell: (lines, cells)."""
    lines = torch.tensor(winning_lines(board)[0]).T
    return torch.zeros(len(lines), board.cells).scatter_(1, lines, 1.0)


def _bags(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """The rows to add, and where each sum's rows start."""
    counts = matrix.count_nonzero(1)
    return matrix.nonzero()[:, 1].contiguous(), counts.cumsum(0) - counts


def _added(rows: Tensor, bags: tuple[Tensor, Tensor]) -> Tensor:
    return nn.functional.embedding_bag(bags[0], rows.detach().contiguous(), bags[1], mode="sum")


class _Sparse(torch.autograd.Function):
    """The gradient is the transpose's product; `embedding_bag`'s own would sort on every call."""

    @staticmethod
    def forward(context: Any, rows: Tensor, bags: Any, transposed: Any) -> Tensor:
        context.transposed = transposed
        return _added(rows, bags)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _added(gradient, context.transposed), None, None
