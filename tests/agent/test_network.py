from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

from tests.helpers import new_run, position, stepped, unfinished
from tttac.agent.networks.cell_features import CellEncoder, FeatureCounter
from tttac.evaluation.exact.mistakes import find_mistakes
from tttac.game.board import CLASSIC
from tttac.game.symmetry import symmetry_permutations
from tttac.game.tree import game_tree
from tttac.storage.checkpoint import Checkpoint
from tttac.training.choosing import choose_settings

TREE = game_tree(CLASSIC)
DESIGNS = [
    {},
    {"method": "textbook"},
    {"method": "q-critic"},
    {"method": "q-learning"},
    {"trunk": "separate"},
    {"inputs": "one-hot"},
    {"inputs": "per-cell"},
    {"inputs": "per-cell", "rounds": 2, "trunk": "separate", "contempt": 0.5},
    {"inputs": "shortlist", "rounds": 1, "trunk": "separate", "contempt": 0.5},
]


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_the_stored_table_is_what_the_network_says(design):
    saved = stepped(new_run(**design), 2).checkpoint().complete()
    table = saved.player().predict(TREE.positions)
    network = replace(saved, table=None).player().predict(TREE.positions)
    assert (np.abs(table.policy - network.policy) < 1e-5).mean() > 0.999  # rounding breaks ties
    assert table.value == pytest.approx(network.value, abs=1e-5)
    assert (table.policy[~TREE.played] == 0).all()
    assert table.policy.sum(0) == pytest.approx(1, abs=1e-5)


def test_equivalent_moves_get_exactly_equal_probabilities(young):
    policy = young.player.predict(TREE.positions).policy
    for image in symmetry_permutations(CLASSIC):
        unchanged = (TREE.positions[image] == TREE.positions).all(0)
        assert np.array_equal(policy[image][:, unchanged], policy[:, unchanged])


@pytest.mark.parametrize(("inputs", "rounds"), [("per-cell", 0), ("per-cell", 2), ("shortlist", 2)])
@given(case=unfinished())
def test_a_per_cell_network_turns_with_the_board(inputs, rounds, case):
    board, start = case
    design = {"board": board, "inputs": inputs, "rounds": rounds}
    player = Checkpoint.new(choose_settings(design)).player()
    policy = player.predict(start[symmetry_permutations(board)].T).policy
    assert pytest.approx(policy[:, 0][symmetry_permutations(board)], abs=1e-5) == policy.T


@given(case=unfinished())
def test_cell_features_are_the_same_on_torch_as_on_numpy(case):
    board, start = case
    planes = []
    for place in (np.asarray, torch.as_tensor):
        counter, positions = FeatureCounter(board, place), place(start[:, None])
        planes.append(counter.planes(positions, counter.lines.open_lines(positions), True))
    assert np.array_equal(*planes)
    assert len(planes[0]) == CellEncoder(board, for_messages=False).count


def test_v_is_the_policy_weighted_sum_of_q():
    run = stepped(new_run(method="q-critic"), 3)
    start = position("X../.O./...")
    _, value, q, _ = run.learner.model(torch.tensor(start).float().view(1, 3, 3))
    policy = run.player().predict(start[:, None]).policy[:, 0]
    assert value.item() == pytest.approx(policy @ q[0].detach().numpy(), abs=1e-6)


def test_the_reflex_alone_takes_wins_and_blocks_and_says_so():
    untrained = Checkpoint.new(choose_settings({"board": "5x5:4"})).complete()
    reflex = {"reflex": np.full(2, 0.01, np.float32)}
    player = replace(untrained, weights=untrained.weights | reflex).player()
    assert find_mistakes(player) == []
    quiet, urgent = ("XX.../OO..." + "/....." * 3, "XXX../OO..." + "/....." * 3)
    both = np.stack([position(text, "5x5:4") for text in (quiet, urgent)], 1)
    assert player.by_reflex(both).tolist() == [False, True]
    without = Checkpoint.new(choose_settings({"board": "5x5:4", "reflex": "off"})).player()
    assert find_mistakes(without)
    assert not without.by_reflex(both).any()


def test_q_learning_is_epsilon_greedy():
    player = stepped(new_run(method="q-learning", epsilon=0.4), 3).player()
    policy = player.predict(position("XO./.../...")[:, None]).policy[2:, 0]
    assert sorted(policy) == pytest.approx([0.4 / 7] * 6 + [0.6 + 0.4 / 7])


def test_an_untrained_network_does_not_know_to_win():
    """The reflex starts as blank as the rest."""
    start = position("XXX../OOO../...../...../.....", "5x5:4")[:, None]
    players = [
        Checkpoint.new(choose_settings({"board": "5x5:4", "seed": s})).player() for s in range(20)
    ]
    assert 0 < sum(player.predict(start).policy.argmax() == 3 for player in players) < 15
