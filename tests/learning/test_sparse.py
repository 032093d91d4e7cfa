import pytest
import torch
from hypothesis import given

from tests.helpers import boards, new_run, stepped
from tttac.game.rules import rules_of
from tttac.learning.sparse import SparseMatrix


@given(board=boards())
def test_products_and_gradients_equal_the_dense_ones(board):
    incidence, generator = rules_of(board).incidence, torch.Generator().manual_seed(0)
    sparse, dense = SparseMatrix(incidence, depth=3), torch.tensor(incidence)
    for ours, theirs in ((sparse, dense), (sparse.T, dense.T)):
        x = torch.randn(3, theirs.shape[1], 5, generator=generator, requires_grad=True)
        slope = torch.randn(3, 5, len(theirs), generator=generator).mT  # not contiguous
        products = ours @ x, theirs @ x
        torch.testing.assert_close(*products)
        torch.testing.assert_close(*(torch.autograd.grad(y, x, slope) for y in products))


def test_a_run_learns_the_same_with_dense_products_as_on_a_gpu():
    sparse, dense = (new_run(board="5x7:4") for _ in range(2))
    assert isinstance(dense.model._incidence, SparseMatrix)
    dense.model._incidence = None
    assert stepped(sparse, 3).metrics == pytest.approx(stepped(dense, 3).metrics, abs=1e-4)
