"""Copies of the starter files and the methods of 0.4.0 still run."""

import pytest

import tttac

METHODS = ["a2c", "a3c", "ppo", "q-critic", "q-learning", "reinforce", "textbook"]


def assert_it_trains(**settings):
    untrained = tttac.train(callback=lambda _row: False, **settings)
    trained = tttac.train("mine", games=3, **settings)
    assert trained.updates > untrained.updates == 0
    assert tttac.load("mine").analyze("X........") != untrained.agent.analyze("X........")


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_of_a_method_passes_the_check(method, copy_code):
    verdict = tttac.check(copy_code(f"methods/{method.replace('-', '_')}"), method=method)
    assert verdict.ok, verdict


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_of_a_method_trains(method, copy_code):
    code = copy_code(f"methods/{method.replace('-', '_')}")
    workers = {"workers": 1} if method == "a3c" else {}
    assert_it_trains(code=code, method=method, **workers)


@pytest.mark.parametrize("starter", ["loss", "model"])
def test_a_starter_passes_the_check_and_trains(starter, copy_code):
    code = copy_code(f"starters/{starter}")
    verdict = tttac.check(code)
    assert verdict.ok, verdict
    assert_it_trains(code=code)


def test_the_starter_policy_plays_and_can_be_trained_against(copy_code):
    policy = copy_code("starters/policy")
    assert tttac.load(policy).analyze("X........").move == 4
    assert_it_trains(opponent=policy)
