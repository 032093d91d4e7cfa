import torch
from hypothesis import given

from tests.helpers import boards
from tttac.agent.networks.sparse_sums import line_sums


@given(board=boards())
def test_sums_and_gradients_equal_the_plain_products(board):
    generator = torch.Generator().manual_seed(0)
    for sums in line_sums(board, depth=3):
        outputs, inputs = sums.matrix.shape
        x = torch.randn(3, inputs, 5, generator=generator, requires_grad=True)
        slope = torch.randn(3, 5, outputs, generator=generator).mT  # not contiguous
        results = sums(x), sums.matrix @ x
        torch.testing.assert_close(*results)
        torch.testing.assert_close(*(torch.autograd.grad(y, x, slope) for y in results))
