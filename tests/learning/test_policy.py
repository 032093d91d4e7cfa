import pytest
import torch

from tttac.learning.policy import action_distribution, epsilon_greedy, sample, state_value

LEGAL = torch.tensor([[True, False, True, True]])


def test_moves_are_sampled_from_the_legal_softmax():
    logits = torch.tensor([[1.0, 50.0, 2.0, 5.0]]).log()
    distribution = action_distribution(logits.expand(20_000, 4), LEGAL)
    actions = sample(distribution, torch.Generator().manual_seed(0))
    assert distribution.probs[0].tolist() == pytest.approx([1 / 8, 0, 2 / 8, 5 / 8])
    assert (actions.bincount() / 20_000).tolist() == pytest.approx(
        [1 / 8, 0, 2 / 8, 5 / 8], abs=0.01
    )
    assert not (actions == 1).any()


def test_the_entropy_of_one_legal_move_is_zero_and_has_a_finite_gradient():
    logits = torch.ones(1, 3, requires_grad=True)
    entropy = action_distribution(logits, torch.tensor([[False, True, False]])).entropy()
    (100 * entropy).sum().backward()
    assert entropy.item() == 0
    assert logits.grad.tolist() == [[0, 0, 0]]


def test_epsilon_is_spread_over_the_legal_moves_and_ties_are_shared():
    q = torch.tensor([[-0.5, 9.0, -0.5, -0.9]])
    assert epsilon_greedy(q, LEGAL, 0.3)[0].tolist() == pytest.approx([0.45, 0, 0.45, 0.1])


def test_v_is_the_weighted_sum_of_q():
    value = state_value(torch.tensor([[0.25, 0.75]]), torch.tensor([[0.4, -0.2]]))
    assert value.tolist() == pytest.approx([-0.05])
