"""What a batch holds, and that each speed-up leaves the plain path's gradient as it is."""

import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from tttac.learning.selfplay import SelfPlay

import tttac
from tests.helpers import new_run, stepped
from tttac.game.rules import rules_of
from tttac.learning.aids.equal_weights import with_equal_weights
from tttac.learning.aids.table import TablePlay

GAMES = [
    {"aids": "off", "batch": 16, "steps": "mc"},
    {"batch": 64, "steps": "mc"},
    {"batch": 64, "rollout": 4, "opponent": "lines", "seat": "o"},
    {"board": "4x5:4", "batch": 8, "rollout": 12},
    {"board": "4x5:4", "batch": 8, "method": "reinforce", "opponent": "random"},
]


@pytest.mark.parametrize("settings", GAMES, ids=str)
def test_a_batch_holds_each_real_move_once_with_its_true_numbers(settings):
    run = stepped(new_run(**settings), 2)
    games, chosen = run.games, run.settings
    batch = games.play()
    before, after = (
        games.as_positions(x).numpy() for x in (games.moves.position, games.moves.next_position)
    )
    action, every = games.moves.action.numpy(), np.arange(len(batch.reward))
    policy, value = run.player().predict(before)
    sign = (-1 if chosen.self_play else 1) * (1 - batch.done.numpy())

    assert not before[action, every].any()
    assert batch.log_prob.exp().tolist() == pytest.approx(policy[action, every], abs=1e-5)
    assert batch.value.clamp(-1, 1).tolist() == pytest.approx(value, abs=1e-5)
    entropy = -(policy * np.log(policy + 1e-30)).sum(0)
    assert batch.entropy.tolist() == pytest.approx(entropy, abs=1e-4)
    next_value = sign * run.player().predict(after).value
    assert batch.next_value.clamp(-1, 1).tolist() == pytest.approx(next_value, abs=1e-5)
    assert not batch.next_value.requires_grad
    assert np.array_equal(batch.reward > 0, rules_of(chosen.board).play(before, action)[1])

    linked = batch.next_sign.numpy() != 0
    assert np.array_equal(before[:, batch.next_move[linked]], after[:, linked])
    later = np.where(linked, sign * batch.returns[batch.next_move].numpy(), batch.next_value)
    assert batch.returns.tolist() == pytest.approx(
        batch.reward.numpy() + chosen.gamma * later, abs=1e-5
    )
    if chosen.whole_games:
        assert batch.done.sum() == chosen.batch
        assert np.array_equal(linked, batch.done == 0)


def gradient_of(model, loss):
    return torch.cat([x.flatten() for x in torch.autograd.grad(loss, list(model.parameters()))])


@pytest.mark.parametrize(
    "settings",
    [{}, {"symmetry": False}, {"method": "q-critic"}, {"inputs": "per-cell", "contempt": 0.3}],
    ids=str,
)
def test_the_table_gives_the_plain_gradient(settings):
    run = stepped(new_run(batch=200, equal_weights=False, **settings), 3)
    table, plain = run.games, SelfPlay(run.settings, run.model, None, "cpu")
    assert isinstance(table, TablePlay)
    batch = table.play()
    plain.moves = table.moves._replace(position=table.as_positions(table.moves.position))
    batches = batch, plain.look_again(batch)
    torch.testing.assert_close(
        *(gradient_of(run.model, run._method_loss(x, run.settings)) for x in batches)
    )


def test_the_table_samples_from_the_policy_in_every_orientation():
    run = stepped(new_run(batch=20_000), 4)
    start = torch.tensor([[0, 0, 0, 0, 0, -1, 0, 0, 0]], dtype=torch.int8).T
    run.games.in_flight = run.games.from_positions(start).repeat(20_000)
    run.games.play()
    shares = np.bincount(run.games.moves.action, minlength=9) / 20_000
    assert shares == pytest.approx(run.player().predict(start.numpy()).policy[:, 0], abs=0.012)


def test_equal_weights_count_each_position_once():
    run = new_run(aids="off", batch=50, steps="mc")
    batch = run.games.play()
    loss = with_equal_weights(lambda batch, _: batch.value.mean(), run.games)(batch, run.settings)
    distinct = run.games.moves.position.unique(dim=1)
    expected = run.model(distinct.T.reshape(-1, 3, 3).float())[1].mean()
    ours, theirs = (torch.autograd.grad(x, run.model.critic.weight) for x in (loss, expected))
    torch.testing.assert_close(ours, theirs)


def test_entropy_with_one_legal_move_is_zero_and_has_a_gradient():
    run = new_run(aids="off")
    last_move = torch.tensor([[1, -1, 1, 1, -1, -1, -1, 1, 0]], dtype=torch.int8).T
    entropy = run.games.with_gradients(run.games.look(last_move), torch.tensor([8]))["entropy"]
    assert entropy.item() == 0
    assert torch.autograd.grad(entropy, run.model.actor.weight)[0].isfinite().all()


def test_without_aids_an_update_is_short_enough_to_read():
    run, entered = stepped(new_run(aids="off"), 1), set()
    package = Path(tttac.__file__).parent

    def note(frame, event, _):
        code = frame.f_code
        if event == "call" and Path(code.co_filename).is_relative_to(package):
            entered.add((code.co_filename, code.co_qualname))

    sys.setprofile(note)
    try:
        run.step()
    finally:
        sys.setprofile(None)
    assert len({file for file, _ in entered}) <= 9, sorted(entered)
    assert len(entered) <= 28, sorted(entered)
