"""The pure functions against their definitions, written with plain numbers."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tttac.learning.returns import discounted_returns, gae, n_step_returns, q_target, td_error

UNIT = st.floats(0, 1, width=32)
NUMBER = st.floats(-1, 1, width=32)
# Each step has a reward, V(s′) and whether the game ended.
STEPS = st.lists(st.tuples(NUMBER, NUMBER, st.booleans()), min_size=1, max_size=9)


def as_tensors(steps):
    rewards, next_values, dones = torch.tensor(steps, dtype=torch.float32).T[:, :, None]
    return rewards, next_values, dones


def n_step_return(steps, t, n, gamma):
    total = 0.0
    for ahead, (reward, next_value, done) in enumerate(steps[t : t + n]):
        total += gamma**ahead * reward
        bootstrap = 0.0 if done else gamma ** (ahead + 1) * next_value
        if done:
            break
    return total + bootstrap


@given(STEPS, UNIT, st.integers(1, 12))
def test_n_step_returns(steps, gamma, n):
    expected = [n_step_return(steps, t, n, gamma) for t in range(len(steps))]
    actual = n_step_returns(*as_tensors(steps), gamma, n)
    assert actual[:, 0].tolist() == pytest.approx(expected, abs=1e-4)


@given(STEPS, UNIT)
def test_discounted_returns_never_bootstrap(steps, gamma):
    without_values = [(reward, 0.0, done) for reward, _, done in steps]
    expected = [n_step_return(without_values, t, 99, gamma) for t in range(len(steps))]
    rewards, _, dones = as_tensors(steps)
    actual = discounted_returns(rewards, dones, gamma)
    assert actual[:, 0].tolist() == pytest.approx(expected, abs=1e-4)


@given(STEPS, UNIT, UNIT)
def test_gae_is_the_lambda_mix_of_n_step_returns(steps, gamma, lam):
    rewards, next_values, dones = as_tensors(steps)
    values = torch.cat([torch.tensor([[0.3]]), next_values[:-1]])
    shares = [(1 - lam) * lam**n for n in range(10)] + [lam**10]
    expected = [
        sum(share * n_step_return(steps, t, n, gamma) for n, share in enumerate(shares, 1))
        for t in range(len(steps))
    ]
    actual = values + gae(rewards, values, next_values, dones, gamma, lam)
    assert actual[:, 0].tolist() == pytest.approx(expected, abs=1e-4)


def test_the_td_error_has_a_gradient_through_values_only():
    values = torch.tensor([[0.2, 0.2]], requires_grad=True)
    next_values = torch.tensor([[0.6, 0.6]], requires_grad=True)
    ended = torch.tensor([[0.0, 1.0]])
    delta = td_error(ended, values, next_values, ended, gamma=0.5)
    delta.sum().backward()
    assert delta[0].tolist() == pytest.approx([0.1, 0.8])
    assert values.grad.tolist() == [[-1, -1]]
    assert next_values.grad is None


def test_the_q_target_takes_the_best_legal_move_and_allows_a_full_board():
    next_q = torch.tensor([[[9.0, -0.4, -0.8], [1.0, 1.0, 1.0]]])
    next_legal = torch.tensor([[[False, True, True], [False, False, False]]])
    ended = torch.tensor([[0.0, 1.0]])
    assert q_target(ended, next_q, next_legal, ended, 0.5)[0].tolist() == pytest.approx([-0.2, 1])
