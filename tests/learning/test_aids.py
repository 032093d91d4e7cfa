import numpy as np
import pytest
import torch
from torch import nn

import tttac
from tests.helpers import new_run, stepped
from tests.learning.test_rollout import next_batch
from tttac.game.lines import lines_of
from tttac.game.rules import rules_of
from tttac.learning.aids.equal_weights import with_equal_weights
from tttac.learning.aids.precondition import DAMPING, Preconditioned
from tttac.learning.optimiser import SGD


def start_positions(**given):
    run = new_run(batch=2000, rollout=1, **given)
    return run.learner.env.start_positions().numpy(), run.settings.board


@pytest.mark.parametrize("board", ["4x4", "9x9:5"])
def test_exploring_starts_beyond_3x3_are_legal_varied_and_as_frequent_as_asked(board):
    positions, board = start_positions(board=board, explore=0.5)
    stones = np.count_nonzero(positions, 0)
    assert set(positions.sum(0)) == {0, -1}  # The player to move has as many stones, or one fewer.
    both_sides = np.concatenate([positions, -positions], 1)
    assert not rules_of(board).result(both_sides)[1].any()
    assert 0.4 < np.mean(stones > 0) <= 0.5
    assert stones.max() > board.cells / 2
    assert len(np.unique(positions, axis=1).T) > 500


def test_some_exploring_starts_hold_a_row_of_stones():
    positions, board = start_positions(board="15x15", explore=1)
    has_three = lines_of(board).open_lines(positions)[[3, board.k + 2]].any((0, 1))
    assert np.mean(has_three & (np.count_nonzero(positions, 0) < 10)) > 0.15


def test_without_exploring_starts_every_game_begins_empty():
    assert not start_positions(board="4x4", explore=0)[0].any()


def test_equal_weights_count_each_position_once():
    run = new_run(aids="off", batch=50, steps="mc")
    model = run.learner.model
    batch = next_batch(run)
    loss = with_equal_weights(lambda batch, _: batch.value.mean())(batch, run.settings)
    expected = model(batch.boards.unique(dim=0)).values.mean()
    torch.testing.assert_close(
        torch.autograd.grad(loss, model.critic.weight),
        torch.autograd.grad(expected, model.critic.weight),
    )


def test_preconditioning_multiplies_by_the_damped_inverse_of_the_second_moments():
    layer = nn.Linear(2, 1)
    nn.init.zeros_(layer.weight)
    optimiser = Preconditioned(SGD([{"params": [layer.weight], "lr": 1.0}]), {"layer": layer})
    optimiser.measure_inputs_if_due(updates=0)
    layer(torch.tensor([[3.0, 0.0], [1.0, 2.0]])).sum().backward()
    optimiser.step()
    moments = np.array([[10, 2], [2, 4]]) / 7  # 7 is the mean of the diagonal.
    expected = -np.linalg.solve(moments + DAMPING * np.eye(2), [4, 2])
    assert layer.weight[0].tolist() == pytest.approx(expected, rel=1e-5)


def test_the_cache_of_encodings_changes_no_weight():
    given = {"board": "5x5:4", "inputs": "shortlist", "width": 8, "rounds": 1, "reflex": True}
    cached = new_run(batch=4, **given)
    uncached = new_run(batch=4, **given)
    for module in list(uncached.learner.model.modules()):
        for name, child in module.named_children():
            if type(child).__name__ == "CachedEncoder":
                setattr(module, name, child.encoder)
    for name, weights in stepped(cached, 3).weights().items():
        assert np.array_equal(
            weights, stepped(uncached, 3 - uncached.counters.updates).weights()[name]
        )


def test_the_shortlist_network_learns_without_the_reflex():
    """Untrained, it loses every game to `lines`."""
    given = {"board": "7x7:4", "reflex": False, "width": 24, "rounds": 1, "schedule": 150}
    scores = tttac.train(device="cpu", **given).history["score_vs_lines"]
    assert scores[0] < 0.05
    assert scores[-1] > 0.3
