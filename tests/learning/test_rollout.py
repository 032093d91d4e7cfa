"""What a batch holds, and that the table gives the same batch as the plain collector."""

import numpy as np
import pytest
import torch

from tests.helpers import new_run, stepped
from tttac.agent.networks.layers import positions_of
from tttac.game.rules import rules_of
from tttac.learning.aids.table import TableCollector
from tttac.learning.batch import make_batch
from tttac.learning.learner import method_loss
from tttac.learning.rollout import RolloutCollector


def reads_everything(batch, settings):
    return -(batch.distribution.log_prob(batch.action) * batch.returns).mean()


GAMES = [
    {"aids": "off", "batch": 16, "steps": "mc"},
    {"batch": 64, "steps": "mc"},
    {"batch": 64, "rollout": 4, "opponent": "lines", "seat": "o"},
    {"batch": 64, "method": "q-critic", "rollout": 3},
    {"board": "4x5:4", "batch": 8, "rollout": 12},
    {"board": "4x5:4", "batch": 8, "method": "reinforce", "opponent": "random"},
]


def next_batch(run):
    learner = run.learner
    settings = run.settings
    learner.env.prepare()
    rollout = learner.collector.collect_rollout(settings.moves_per_update, settings.whole_games)
    return make_batch(rollout, settings, learner.algorithm)


@pytest.mark.parametrize("given", GAMES, ids=str)
def test_a_batch_holds_each_move_once_with_its_true_numbers(given):
    run = stepped(new_run(loss=reads_everything, **given), 2)
    settings = run.settings
    batch = next_batch(run)
    before = positions_of(batch.boards).numpy()
    after = positions_of(batch.layout.flatten(batch.rollout.next_observations.boards)).numpy()
    action = batch.action.numpy()
    moves = np.arange(len(action))
    policy, value = run.player().predict(before)
    sign = -1 if settings.self_play else 1

    assert not before[action, moves].any()
    assert batch.distribution.probs.detach().numpy() == pytest.approx(policy.T, abs=1e-5)
    assert batch.log_prob.exp().tolist() == pytest.approx(policy[action, moves], abs=1e-5)
    assert batch.value.clamp(-1, 1).tolist() == pytest.approx(value, abs=1e-5)
    entropy = -(policy * np.log(policy + 1e-30)).sum(0)
    assert batch.entropy.tolist() == pytest.approx(entropy, abs=1e-4)
    next_value = sign * (1 - batch.done.numpy()) * run.player().predict(after).value
    assert batch.next_value.clamp(-1, 1).tolist() == pytest.approx(next_value, abs=1e-5)
    assert not batch.next_value.requires_grad
    stones = np.count_nonzero(before, 0)
    assert batch.turn.tolist() == (stones if settings.self_play else stones // 2).tolist()
    played, won, _ = rules_of(settings.board).play(before, action)
    assert np.array_equal(batch.reward > 0, won)
    if settings.self_play:
        assert np.array_equal(after[:, batch.done == 0], played[:, batch.done == 0])
    if settings.heads.q:
        assert torch.equal(batch.q, batch.q_values[moves, action])
        torch.testing.assert_close(batch.value, (batch.distribution.probs * batch.q_values).sum(1))
    if settings.whole_games:
        assert batch.done.sum() == settings.batch

    returns, rewards, dones, next_values = (
        batch.layout.unflatten(x)
        for x in (batch.returns, batch.reward, batch.done, batch.next_value)
    )
    later = torch.cat([sign * (1 - dones[:-1]) * returns[1:], next_values[-1:]])
    torch.testing.assert_close(returns, rewards + settings.gamma * later)


@pytest.mark.parametrize(
    "given", [{"steps": 1}, {"steps": 3}, {"lam": 0.7}, {"lam": 0.7, "opponent": "random"}], ids=str
)
def test_the_target_is_the_value_plus_the_sum_of_td_errors(given):
    run = stepped(new_run(board="3x4", batch=8, rollout=6, **given), 2)
    settings = run.settings
    batch = next_batch(run)
    delta = batch.reward + settings.gamma * batch.next_value - batch.value
    if settings.lam is None:
        summed = batch.sum_ahead(delta, settings.gamma, settings.steps)
    else:
        summed = batch.sum_ahead(delta, settings.gamma * settings.lam)
    torch.testing.assert_close(batch.target - batch.value, summed)
    torch.testing.assert_close(batch.advantage(delta, settings), summed)
    assert summed.requires_grad


def gradient_of(model, loss):
    gradients = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
    return torch.cat([gradient.flatten() for gradient in gradients])


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"symmetry": False},
        {"method": "q-critic"},
        {"method": "q-learning"},
        {"inputs": "per-cell", "contempt": 0.3},
        {"loss": reads_everything},
    ],
    ids=lambda given: " ".join(given),
)
def test_the_table_gives_the_plain_gradient(given):
    run = stepped(new_run(batch=200, equal_weights=False, **given), 3)
    learner = run.learner
    assert isinstance(learner.collector, TableCollector)
    plain = RolloutCollector(learner.model, learner.env, learner.algorithm, learner.generator)
    batch = next_batch(run)
    plain_batch = batch.with_evaluation(plain.evaluate_actions(batch.boards, batch.action))
    loss = method_loss(run.settings)
    torch.testing.assert_close(
        gradient_of(learner.model, loss(batch, run.settings)),
        gradient_of(learner.model, loss(plain_batch, run.settings)),
    )


def test_the_table_samples_from_the_policy_in_every_orientation():
    run = stepped(new_run(batch=20_000), 4)
    board = torch.tensor([[[0.0, 0, 0], [0, 0, -1], [0, 0, 0]]])
    env = run.learner.env
    env.positions = env.rules.from_boards(board).repeat(20_000)
    shares = np.bincount(next_batch(run).action, minlength=9) / 20_000
    policy = run.player().predict(positions_of(board).numpy()).policy[:, 0]
    assert shares == pytest.approx(policy, abs=0.012)
