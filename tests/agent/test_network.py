import numpy as np
import pytest
import torch
from hypothesis import given

from tests.helpers import new_run, position, stepped, unfinished
from tttac.agent.inputs import Encoder, feature_count
from tttac.game.board import CLASSIC
from tttac.game.rules import Rules, rules_of
from tttac.game.symmetry import images
from tttac.game.tree import whole_game
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.defaults import choose_settings

TREE = whole_game(CLASSIC)
DESIGNS = [
    {},
    {"method": "textbook"},
    {"method": "q-critic"},
    {"method": "q-learning"},
    {"trunk": "separate"},
    {"inputs": "one-hot"},
    {"inputs": "per-cell"},
    {"inputs": "per-cell", "rounds": 2, "trunk": "separate", "contempt": 0.5},
]


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_play_on_numpy_matches_training_on_torch(design):
    run = stepped(new_run(**design), 2)
    player = run.player()
    inputs = player.network.encoder(Rules(CLASSIC, torch.as_tensor))(torch.tensor(TREE.positions))
    outputs, opinion = run.model(inputs, player.epsilon), player.think(TREE.positions)
    assert (np.abs(opinion.policy - outputs.policy.detach().numpy()) < 1e-5).mean() > 0.999
    assert opinion.value == pytest.approx(outputs.value.detach().clamp(-1, 1).numpy(), abs=1e-5)
    assert (opinion.policy[~TREE.played] == 0).all()
    assert opinion.policy.sum(0) == pytest.approx(1, abs=1e-5)
    assert player.survey(TREE).value == pytest.approx(opinion.value, abs=1e-5)


def test_equivalent_moves_get_exactly_equal_probabilities(young):
    policy = young.player.think(TREE.positions).policy
    for image in images(CLASSIC):
        unchanged = (TREE.positions[image] == TREE.positions).all(0)
        assert np.array_equal(policy[image][:, unchanged], policy[:, unchanged])


@pytest.mark.parametrize("rounds", [0, 2])
@given(case=unfinished())
def test_a_per_cell_network_turns_with_the_board(rounds, case):
    board, here = case
    design = {"board": board, "inputs": "per-cell", "rounds": rounds}
    player = Checkpoint.new(choose_settings(design)).player()
    policy = player.think(here[images(board)].T).policy
    assert pytest.approx(policy[:, 0][images(board)], abs=1e-5) == policy.T


@pytest.mark.parametrize("kind", ["raw", "one-hot", "lines", "per-cell", "messages"])
@given(case=unfinished())
def test_inputs_are_the_same_on_torch(kind, case):
    board, here = case
    ours = Encoder(rules_of(board), kind, True)(here[:, None])
    theirs = Encoder(Rules(board, torch.as_tensor), kind, True)(torch.tensor(here[:, None]))
    assert len(ours.features) == feature_count(kind, board.cells, board.k)
    assert ours.features == pytest.approx(theirs.features.numpy(), abs=1e-6)


def test_v_is_the_policy_weighted_sum_of_q():
    run = stepped(new_run(method="q-critic"), 3)
    here = torch.tensor(position("X../.O./...")[:, None])
    out = run.model(run.model.network.encoder(Rules(CLASSIC, torch.as_tensor))(here), 0)
    assert out.value.item() == pytest.approx(
        sum(out.policy[a, 0].item() * out.q[a, 0].item() for a in range(9)), abs=1e-6
    )


def test_q_learning_is_epsilon_greedy():
    player = stepped(new_run(method="q-learning", epsilon=0.4), 3).player()
    policy = player.think(position("XO./.../...")[:, None]).policy[2:, 0]
    assert sorted(policy) == pytest.approx([0.4 / 7] * 6 + [0.6 + 0.4 / 7])


def test_an_untrained_network_does_not_know_to_win():
    """The direct path for urgent cells starts as blank as the rest."""
    here = position("XXX../OOO../...../...../.....", "5x5:4")[:, None]
    players = [
        Checkpoint.new(choose_settings({"board": "5x5:4", "seed": s})).player() for s in range(20)
    ]
    assert 0 < sum(player.think(here).policy.argmax() == 3 for player in players) < 15
