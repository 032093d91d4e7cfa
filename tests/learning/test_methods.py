"""Each loss against gradients worked out by hand, on a network that is a plain table."""

import pytest
import torch
from tttac.learning.assembly import loss_for

from tttac.learning.batch import Batch
from tttac.training.choosing import choose_settings

GAMMA = 0.5
PI = torch.tensor([[0.25, 0.75], [0.5, 0.5]])  # (positions, cells)
V = (0.2, 0.6)
D = (0.1, 0.8)
Q = torch.tensor([[0.4, 0.0], [1.0, -0.2]])


def gradients(method, sign=-1.0, old_pi=PI, **settings):
    """One game: cell 0 in position 0, then cell 0 in position 1, which wins."""
    logits, v, q = (x.requires_grad_() for x in (PI.log(), torch.tensor(V), Q.clone()))
    log_pi = logits.log_softmax(1)
    value = {"q-critic": (log_pi.exp() * q).sum(1), "q-learning": q.amax(1)}.get(method, v)
    batch = Batch(
        log_prob=log_pi[:, 0],
        entropy=torch.zeros(2),
        value=value,
        reward=torch.tensor([0.0, 1.0]),
        done=torch.tensor([0.0, 1.0]),
        next_value=torch.tensor([sign * value[1].item(), 0.0]),
        returns=torch.tensor([sign * GAMMA, 1.0]),
        turn=torch.tensor([0, 1]),
        old_log_prob=old_pi[:, 0].log(),
        old_value=value.detach(),
        next_move=torch.tensor([1, 0]),
        next_sign=torch.tensor([sign, 0.0]),
        longest=2,
        q=q[:, 0],
        decisive=torch.tensor(D),
        next_decisive=torch.tensor([D[1], 0.0]),
    )
    chosen = choose_settings({"method": method, "gamma": GAMMA, **settings})
    loss = loss_for(chosen)(batch, chosen)
    return torch.autograd.grad(loss, (logits, v, q), materialize_grads=True)


def assert_actor(gradient, weights):
    """−mean(w · ∇log π) for cell 0 is −w (1 − π) / 2: descending it raises π where w > 0."""
    expected = [-weights[0] * 0.75 / 2, -weights[1] * 0.5 / 2]
    assert gradient[:, 0].tolist() == pytest.approx(expected, abs=1e-6)
    assert gradient[:, 1].tolist() == pytest.approx([-x for x in expected], abs=1e-6)


def assert_critic(gradient, errors):
    """mean((target − V)²) gives −error to V(s), and nothing to V(s′)."""
    assert gradient.tolist() == pytest.approx([-error for error in errors], abs=1e-6)


SELF_PLAY_DELTA = (0 - GAMMA * 0.6 - 0.2, 1 - 0.6)  # no V(s′) after the winning move
OPPONENT_DELTA = (0 + GAMMA * 0.6 - 0.2, 1 - 0.6)


@pytest.mark.parametrize("method", ["a2c", "a3c", "textbook", "ppo"])
@pytest.mark.parametrize(("sign", "delta"), [(-1.0, SELF_PLAY_DELTA), (1.0, OPPONENT_DELTA)])
def test_one_step_updates(method, sign, delta):
    actor, critic, _ = gradients(method, sign)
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
    assert_critic(q.T.flatten(), (-GAMMA * values[1] - 0.4, 1 - 1.0, 0, 0))


def test_q_learning_bootstraps_from_the_largest_q():
    actor, _, q = gradients("q-learning")
    assert_actor(actor, (0, 0))
    assert_critic(q.T.flatten(), (-GAMMA * 1.0 - 0.4, 0, 0, 0))


def test_ppo_clips_only_moves_that_have_gone_far_enough_the_right_way():
    # Both ratios are 2. The first move was bad, so it still counts; the second is clipped.
    actor, _, _ = gradients("ppo", old_pi=PI / 2)
    assert_actor(actor, (2 * SELF_PLAY_DELTA[0], 0))


@pytest.mark.parametrize("method", ["a2c", "ppo"])
def test_contempt_pays_both_sides_for_a_decisive_game_and_leaves_v_alone(method):
    plain, bold = gradients(method), gradients(method, contempt=0.5)
    deltas = (-GAMMA * V[1] - V[0], 1 - V[1])
    surprises = (GAMMA * D[1] - D[0], 1 - D[1])  # D keeps its sign from ply to ply
    assert_actor(bold[0], [a + 0.5 * b for a, b in zip(deltas, surprises, strict=True)])
    assert torch.equal(bold[1], plain[1])
