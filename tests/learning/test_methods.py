"""Each update against gradients worked out by hand, on a network that is a plain table."""

from dataclasses import replace

import pytest
import torch

from tttac.agent.inputs import ILLEGAL
from tttac.agent.network import Outputs
from tttac.learning.batch import Batch
from tttac.learning.defaults import choose_settings
from tttac.learning.methods import LOSSES

GAMMA = 0.5
PI = torch.tensor([[0.25, 0.5], [0.75, 0.5]])  # (cells, positions)
V = (0.2, 0.6)
D = (0.1, 0.8)
Q = torch.tensor([[0.4, 1.0], [0.0, -0.2]])


def gradients(method, onward=-1.0, seen_pi=PI, **settings):
    """One game: cell 0 in position 0, then cell 0 in position 1, which wins."""
    logits, value, q = (x.requires_grad_() for x in (PI.log(), torch.tensor(V), Q.clone()))
    log_pi = logits.log_softmax(0)
    pi = log_pi.exp()
    of_position = {"q-critic": (pi * q).sum(0), "q-learning": q.amax(0)}.get(method, value)
    now = Outputs(log_pi, pi, of_position, q, torch.tensor(D))
    batch = Batch(
        now._replace(log_policy=seen_pi.log()),
        row=torch.tensor([[0], [1]]),
        next_row=torch.tensor([[1], [0]]),  # after the win it points at an unrelated new game
        cell=torch.tensor([[0], [0]]),
        reward=torch.tensor([[0.0], [1.0]]),
        onward=torch.tensor([[onward], [0.0]]),
        weight=torch.full((2, 1), 0.5),
        turn=torch.tensor([[0], [1]]) if "factor" in settings else None,
    )
    chosen = replace(choose_settings({"method": method, **settings}), gamma=GAMMA)
    losses = LOSSES[method](batch, now, chosen)
    return torch.autograd.grad(
        losses.actor + losses.critic, (logits, value, q), materialize_grads=True
    )


def assert_actor(gradient, weights):
    """−mean(w · ∇log π) for cell 0 is −w (1 − π) / 2: descending it raises π where w > 0."""
    expected = [-weights[0] * 0.75 / 2, -weights[1] * 0.5 / 2]
    assert gradient[0].tolist() == pytest.approx(expected, abs=1e-6)
    assert gradient[1].tolist() == pytest.approx([-x for x in expected], abs=1e-6)


def assert_critic(gradient, errors):
    """mean((target − V)²) gives −error to V(s), and nothing to V(s′)."""
    assert gradient.tolist() == pytest.approx([-error for error in errors], abs=1e-6)


SELF_PLAY_DELTA = (0 - GAMMA * 0.6 - 0.2, 1 - 0.6)  # no V(s′) after the winning move
OPPONENT_DELTA = (0 + GAMMA * 0.6 - 0.2, 1 - 0.6)


@pytest.mark.parametrize("method", ["a2c", "a3c", "textbook", "ppo"])
@pytest.mark.parametrize(("onward", "delta"), [(-1.0, SELF_PLAY_DELTA), (1.0, OPPONENT_DELTA)])
def test_one_step_updates(method, onward, delta):
    actor, critic, _ = gradients(method, onward)
    assert_actor(actor, delta)
    assert_critic(critic, delta)


@pytest.mark.parametrize(("factor", "on_critic"), [("actor", 1), ("both", GAMMA)])
def test_the_books_factor(factor, on_critic):
    actor, critic, _ = gradients("textbook", 1.0, factor=factor)
    assert_actor(actor, (OPPONENT_DELTA[0], GAMMA * OPPONENT_DELTA[1]))
    assert_critic(critic, (OPPONENT_DELTA[0], on_critic * OPPONENT_DELTA[1]))


def test_gae():
    expected = (-0.5 - GAMMA * 0.8 * 0.4, 0.4)
    actor, critic, _ = gradients("a2c", lam=0.8)
    assert_actor(actor, expected)
    assert_critic(critic, expected)


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({"baseline": "none"}, (-GAMMA, 1)),
        ({"baseline": "none", "returns": "whole"}, (-GAMMA, GAMMA)),
        ({"baseline": "mean"}, (-GAMMA - 0.25, 1 - 0.25)),
        ({"baseline": "learned"}, (-GAMMA - 0.2, 1 - 0.6)),
    ],
)
def test_reinforce(settings, weights):
    actor, critic, _ = gradients("reinforce", **settings)
    assert_actor(actor, weights)
    assert_critic(critic, (-GAMMA - 0.2, 1 - 0.6))


def test_monte_carlo_with_a_critic_is_reinforce_with_a_baseline():
    for ours, theirs in zip(gradients("a2c", steps="mc"), gradients("reinforce"), strict=True):
        assert torch.allclose(ours, theirs)


def test_q_critic():
    values = (0.25 * 0.4, 0.5 * 1.0 + 0.5 * -0.2)
    actor, _, q = gradients("q-critic")
    assert_actor(actor, (0.4 - values[0], 1.0 - values[1]))
    assert_critic(q.flatten(), (-GAMMA * values[1] - 0.4, 1 - 1.0, 0, 0))


def test_q_learning_bootstraps_from_the_largest_q():
    actor, _, q = gradients("q-learning")
    assert_actor(actor, (0, 0))
    assert_critic(q.flatten(), (-GAMMA * 1.0 - 0.4, 0, 0, 0))


def test_ppo_clips_only_moves_that_have_gone_far_enough_the_right_way():
    # Both ratios are 2. The first move was bad, so it still counts; the second is clipped.
    actor, _, _ = gradients("ppo", seen_pi=PI / 2)
    assert_actor(actor, (2 * SELF_PLAY_DELTA[0], 0))


def test_entropy_with_one_legal_move_is_zero_and_has_a_gradient():
    logits = torch.zeros(3, 1, requires_grad=True)
    log_pi = (logits + torch.tensor([[0.0], [ILLEGAL], [ILLEGAL]])).log_softmax(0)
    outputs, index = Outputs(log_pi, log_pi.exp(), torch.zeros(1), None), torch.zeros(1, 1).long()
    entropy = Batch(outputs, index, index, index, index, index, torch.ones(1, 1)).entropy(outputs)
    assert entropy.item() == 0
    assert torch.autograd.grad(entropy, logits)[0].isfinite().all()


@pytest.mark.parametrize("method", ["a2c", "ppo"])
def test_contempt_pays_both_sides_for_a_decisive_game_and_leaves_v_alone(method):
    plain, bold = gradients(method), gradients(method, contempt=0.5)
    deltas = (-GAMMA * V[1] - V[0], 1 - V[1])
    surprises = (GAMMA * D[1] - D[0], 1 - D[1])  # D keeps its sign from ply to ply
    assert_actor(bold[0], [a + 0.5 * b for a, b in zip(deltas, surprises, strict=True)])
    assert torch.equal(bold[1], plain[1])
