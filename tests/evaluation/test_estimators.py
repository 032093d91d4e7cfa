"""The exact figures against plain sampling."""

from dataclasses import replace

import numpy as np
import pytest

import tttac
from tests.helpers import position
from tttac.agent.baselines import RandomPlayer
from tttac.agent.player import Prediction
from tttac.evaluation.estimators import Estimators, why_a_baseline_hurts
from tttac.evaluation.exact.policy_values import own_policy_value
from tttac.game.board import CLASSIC
from tttac.game.rules import rules_of
from tttac.support.errors import UserError

ROOT, GAMES, GAMMA = position("X../.O./..."), 30_000, 0.8


def sampled_returns(player, opponent):
    """The first moves, and the n-step return of each game for n = 1, 2, …"""
    rules, generator = rules_of(CLASSIC), np.random.default_rng(0)
    player, here = replace(player, samples=True), ROOT[:, None].repeat(GAMES, 1)
    running, earned, returns, first = np.ones(GAMES, bool), np.zeros(GAMES), [], None
    for ply in range(8):
        cells = (opponent if opponent and ply % 2 else player).move(here, generator)
        first = cells if first is None else first
        here, won, over = rules.play(here, cells)
        earned += running * won * (-1) ** ply * GAMMA ** (ply // 2 if opponent else ply)
        running &= ~over
        here = np.where(running, here, rules.empty)
        if not opponent or ply % 2:
            discount = (GAMMA if opponent else -GAMMA) ** (len(returns) + 1)
            returns.append(earned + running * discount * player.predict(here).value)
    return first, np.array(returns)


@pytest.fixture(params=[None, RandomPlayer(CLASSIC)], ids=["self-play", "opponent"])
def case(request, young):
    found = Estimators(young.player, ROOT, request.param)
    return found, *sampled_returns(young.player, request.param), request.param


def test_returns_and_gradients(case, young):
    found, first, returns, opponent = case
    cell = int(found.policy.argmax())
    shares = np.append(0.4 * 0.6 ** np.arange(len(returns) - 1), 0.6 ** (len(returns) - 1))
    cases = [({"steps": n}, sample) for n, sample in enumerate(returns, 1)] + [
        ({"lam": 0.6}, shares @ returns)
    ]
    for estimator, sample in cases:
        moments, sample = found.moments(GAMMA, **estimator), sample[first == cell]
        assert moments.mean[cell] == pytest.approx(sample.mean(), abs=0.02)
        assert moments.variance[cell] == pytest.approx(sample.var(), abs=0.015)
        assert moments.bias[cell] == pytest.approx(
            sample.mean() - returns[-1][first == cell].mean(), abs=0.02
        )

    whole, scores = returns[-1], np.eye(9)[first] - found.policy
    weights = whole, whole - whole.mean(), whole - found.value, returns[0] - found.value
    for noise, weight in zip(found.gradients(GAMMA).values(), weights, strict=True):
        assert noise.variance == pytest.approx((weight[:, None] * scores).var(0).sum(), rel=0.05)
    player = replace(young.player, gamma=GAMMA)
    assert own_policy_value(player, ROOT, opponent) == pytest.approx(whole.mean(), abs=0.01)


def test_monte_carlo_is_unbiased_and_one_step_is_steady(young):
    rows = young.estimators(".../.../...")["returns"]
    assert len(rows) == 81
    assert all(abs(row["bias"]) < 1e-9 for row in rows if row["steps"] == 9)
    assert all(row["variance"] < 1e-9 for row in rows if row["steps"] == 1)


def test_a_young_critic_is_far_more_biased_than_a_trained_one():
    def bias(name):
        found = Estimators(tttac.load(name).player, ROOT)
        return found.overall(0.9, steps=1).bias_squared

    assert bias("easy") > 5 * bias("hard")


def test_too_many_free_cells_are_refused():
    with pytest.raises(UserError, match="at most 10 free cells"):
        tttac.load("hard", "4x4").estimators("." * 16)


def test_discounting_buys_variance_with_bias_against_the_real_result(young):
    rows = Estimators(young.player, ROOT).report(0.9)["overall"]["gamma"]
    assert all(row["bias_squared"] < 1e-12 for row in rows)
    assert rows[5]["variance"] < rows[-1]["variance"]
    assert rows[5]["undiscounted_bias_squared"] > 1e-3 > rows[-1]["undiscounted_bias_squared"]


@pytest.mark.parametrize(
    ("text", "value", "reason"),
    [
        ("XX./OO./...", 0.9, "rare moves make the noise"),  # X nearly always takes the win
        ("X.O/OXX/X.O", 0.5, "the critic says +0.50, but the mean of G is +0.00"),
        ("X.O/OXX/X.O", 0.0, None),
    ],
)
def test_why_a_baseline_adds_variance(text, value, reason):
    class Opinionated(RandomPlayer):
        def predict(self, positions):
            policy = (positions == 0) * np.array([1, 1, 100, 1, 1, 1, 1, 1, 1.0])[:, None]
            return Prediction(policy / policy.sum(0), np.full(positions.shape[1], value))

    report = Estimators(Opinionated(CLASSIC), position(text)).report(1.0)
    said = why_a_baseline_hurts(report)
    assert reason in said if reason else said is None
