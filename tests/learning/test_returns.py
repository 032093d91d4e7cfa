import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tttac.learning.batch import Batch
from tttac.learning.returns import advantage, reward_to_go, td_error
from tttac.learning.settings import Settings

UNIT = st.floats(0, 1, width=32)
MOVES = st.lists(
    st.tuples(st.sampled_from([None, None, -1, 0, 1]), st.floats(-1, 1, width=32)),
    min_size=2,
    max_size=10,
)


def batch_of(moves, sign):
    """Each move is (the reward if it ends a game, V(s)); the last only supplies V(s′)."""
    rows = torch.arange(len(moves))[:, None]
    reward = torch.tensor([[float(end or 0)] for end, _ in moves[:-1]])
    onward = torch.tensor([[sign * float(end is None)] for end, _ in moves[:-1]])
    return Batch(None, rows[:-1], rows[1:], rows[:-1], reward, onward, reward), torch.tensor(
        [v for _, v in moves]
    )


def n_step_return(moves, t, steps, discount):
    for taken, (end, value) in enumerate(moves[t:]):
        if taken == steps or t + taken == len(moves) - 1:
            return discount**taken * value
        if end is not None:
            return discount**taken * end
    raise AssertionError


def returns(moves, sign, **settings):
    batch, value = batch_of(moves, sign)
    delta = td_error(batch, batch.here(value), value, settings["gamma"])
    return (advantage(batch, delta, Settings(**settings)) + batch.here(value))[:, 0].tolist()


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


@given(st.integers(1, 9), UNIT)
def test_signs_alternate_in_the_self_play_reward_to_go(plies, gamma):
    batch, _ = batch_of([(None, 0.0)] * (plies - 1) + [(1, 0.0), (None, 0.0)], -1)
    expected = [(-gamma) ** (plies - 1 - t) for t in range(plies)]
    assert reward_to_go(batch, gamma)[:, 0].tolist() == pytest.approx(expected, abs=1e-5)
