import pytest
import torch

from tttac.learning.optimiser import SGD, Adam


@pytest.mark.parametrize("name", ["adam", "sgd"])
def test_the_optimisers_take_the_same_steps_as_torchs_own(name):
    ours = torch.nn.Parameter(torch.tensor([1.0, -2.0]))
    theirs = torch.nn.Parameter(ours.detach().clone())
    groups = [{"params": [ours], "param_names": ["weight"], "lr": 0.1}]
    if name == "adam":
        optimisers = Adam(groups, (0.7, 0.9)), torch.optim.Adam([theirs], 0.1, (0.7, 0.9))
    else:
        optimisers = SGD(groups), torch.optim.SGD([theirs], 0.1)
    for weight, optimiser in zip((ours, theirs), optimisers, strict=True):
        for _ in range(5):
            optimiser.zero_grad()
            (weight**4).sum().backward()
            optimiser.step()
    torch.testing.assert_close(ours, theirs)
