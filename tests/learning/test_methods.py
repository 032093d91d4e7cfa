"""Each loss against gradients worked out by hand, on a network that is a plain table."""

import pytest
import torch

from tttac.agent.networks.layers import NetworkOutput
from tttac.learning.algorithm import BUILT_IN_ALGORITHM
from tttac.learning.batch import make_batch
from tttac.learning.learner import method_loss
from tttac.learning.rollout import Rollout, Transition
from tttac.learning.vector_env import Observation
from tttac.training.choosing import choose_settings

GAMMA = 0.5
PI = torch.tensor([[0.25, 0.75], [0.5, 0.5]])  # (positions, cells)
V = (0.2, 0.6)
D = (0.1, 0.8)
Q = torch.tensor([[0.4, 0.0], [1.0, -0.2]])


def gradients(method, sign=-1.0, old_pi=PI, entropy=0.0, **given):
    """For the logits, V, Q and D. The game is cell 0 in position 0, and then cell 0, which wins."""
    opponent = "self" if sign < 0 else "random"
    settings = choose_settings({"method": method, "gamma": GAMMA, "opponent": opponent, **given})
    settings = settings.changed({"entropy": entropy})
    tables = [x.requires_grad_() for x in (PI.log(), torch.tensor(V), Q.clone(), torch.tensor(D))]
    logits, v, q, d = tables
    log_pi = logits.log_softmax(1)
    value = {"q-critic": (log_pi.exp() * q).sum(1), "q-learning": q.amax(1)}.get(method, v)

    observations = []
    outputs = []
    transitions = []
    for turn, position in enumerate([0, 1, 0]):  # The game restarts after its second move.
        row = slice(position, position + 1)
        player = torch.tensor([sign**position])
        observations.append(Observation(torch.zeros(1, 1, 2), player, torch.tensor([turn])))
        outputs.append(NetworkOutput(logits[row], value[row], q[row], d[row]))
        entropies = -(log_pi.exp() * log_pi).sum(1)[row]
        won = torch.tensor([float(position)])
        transitions.append(Transition(torch.tensor([0]), log_pi[row, 0], entropies, won, won))
    rollout = Rollout.from_steps(observations, outputs, transitions[:2])
    batch = make_batch(rollout, settings, BUILT_IN_ALGORITHM)
    batch.old_log_prob = old_pi[:, 0].log()
    loss = method_loss(settings)(batch, settings)
    return torch.autograd.grad(loss, tables, materialize_grads=True)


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
    actor, critic, *_ = gradients(method, sign)
    assert_actor(actor, delta)
    assert_critic(critic, delta)


@pytest.mark.parametrize(("factor", "on_critic"), [("actor", 1), ("both", GAMMA)])
def test_the_books_factor(factor, on_critic):
    actor, critic, *_ = gradients("textbook", 1.0, factor=factor)
    assert_actor(actor, (OPPONENT_DELTA[0], GAMMA * OPPONENT_DELTA[1]))
    assert_critic(critic, (OPPONENT_DELTA[0], on_critic * OPPONENT_DELTA[1]))


def test_gae():
    expected = (-0.5 - GAMMA * 0.8 * 0.4, 0.4)
    actor, critic, *_ = gradients("a2c", lam=0.8)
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
    actor, critic, *_ = gradients("reinforce", **settings)
    assert_actor(actor, weights)
    assert_critic(critic, (-GAMMA - 0.2, 1 - 0.6))


def test_monte_carlo_with_a_critic_is_reinforce_with_a_baseline():
    for ours, theirs in zip(gradients("a2c", steps="mc"), gradients("reinforce"), strict=True):
        assert torch.allclose(ours, theirs)


def test_q_critic():
    values = (0.25 * 0.4, 0.5 * 1.0 + 0.5 * -0.2)
    actor, _, q, _ = gradients("q-critic")
    assert_actor(actor, (0.4 - values[0], 1.0 - values[1]))
    assert_critic(q.T.flatten(), (-GAMMA * values[1] - 0.4, 1 - 1.0, 0, 0))


def test_q_learning_bootstraps_from_the_largest_q():
    actor, _, q, _ = gradients("q-learning")
    assert_actor(actor, (0, 0))
    assert_critic(q.T.flatten(), (-GAMMA * 1.0 - 0.4, 0, 0, 0))


def test_ppo_clips_only_moves_that_have_gone_far_enough_the_right_way():
    # Both ratios are 2. The first move was bad, so it still counts; the second is clipped.
    actor, *_ = gradients("ppo", old_pi=PI / 2)
    assert_actor(actor, (2 * SELF_PLAY_DELTA[0], 0))


@pytest.mark.parametrize("method", ["a2c", "ppo"])
def test_contempt_pays_both_sides_for_a_decisive_game_and_leaves_v_alone(method):
    plain, bold = gradients(method), gradients(method, contempt=0.5)
    deltas = (-GAMMA * V[1] - V[0], 1 - V[1])
    surprises = (GAMMA * D[1] - D[0], 1 - D[1])  # D keeps its sign from ply to ply
    assert_actor(bold[0], [a + 0.5 * b for a, b in zip(deltas, surprises, strict=True)])
    assert torch.equal(bold[1], plain[1])
    assert_critic(bold[3], [0.3 * surprise for surprise in surprises])


@pytest.mark.parametrize("method", ["a2c", "a3c", "ppo", "reinforce", "q-critic"])
def test_the_entropy_bonus_moves_the_policy_towards_uniform(method):
    """∂H/∂z = −π (log π + H), which is 0.206 for π = (0.25, 0.75), and 0 for π = (0.5, 0.5)."""
    bonus = gradients(method, entropy=0.4)[0] - gradients(method)[0]
    slope = 0.4 * 0.20599 / 2
    assert bonus.flatten().tolist() == pytest.approx([-slope, slope, 0, 0], abs=1e-5)
