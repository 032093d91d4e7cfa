import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings

UNIT = st.floats(0, 1, width=32)
MOVES = st.lists(
    st.tuples(st.sampled_from([None, None, -1, 0, 1]), st.floats(-1, 1, width=32)),
    min_size=2,
    max_size=10,
)


def returns(moves, sign, **settings):
    """Each move is (the reward if it ends a game, V(s)); the last only supplies V(s′)."""
    count, values = len(moves) - 1, torch.tensor([value for _, value in moves])
    reward = torch.tensor([float(end or 0) for end, _ in moves[:-1]])
    signs = torch.tensor([sign * float(end is None) for end, _ in moves[:-1]])
    delta = reward + settings["gamma"] * signs * values[1:] - values[:-1]
    following = torch.arange(1, count + 1)
    batch = Batch(*[None] * 10, following % count, signs * (following < count), count)
    return (batch.advantage(delta, Settings(**settings)) + values[:-1]).tolist()


def n_step_return(moves, t, steps, discount):
    for taken, (end, value) in enumerate(moves[t:]):
        if taken == steps or t + taken == len(moves) - 1:
            return discount**taken * value
        if end is not None:
            return discount**taken * end
    raise AssertionError


@given(MOVES, st.sampled_from([-1, 1]), UNIT, st.integers(1, 12))
def test_n_step_returns_match_their_definition(moves, sign, gamma, steps):
    expected = [n_step_return(moves, t, steps, sign * gamma) for t in range(len(moves) - 1)]
    assert returns(moves, sign, gamma=gamma, steps=steps) == pytest.approx(expected, abs=1e-4)


@given(MOVES, st.sampled_from([-1, 1]), UNIT, UNIT)
def test_gae_is_the_lambda_mix_of_n_step_returns(moves, sign, gamma, lam):
    shares = [(1 - lam) * lam**n for n in range(10)] + [lam**10]
    expected = [
        sum(share * n_step_return(moves, t, n, sign * gamma) for n, share in enumerate(shares, 1))
        for t in range(len(moves) - 1)
    ]
    assert returns(moves, sign, gamma=gamma, lam=lam) == pytest.approx(expected, abs=1e-4)
