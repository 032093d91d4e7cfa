import numpy as np
import pytest
import torch
from hypothesis import given

from tests.helpers import unfinished
from tttac.agent.networks import LISTED
from tttac.agent.networks.shortlist_features import ShortlistBuilder
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.rules import winning_lines
from tttac.storage.checkpoint import Checkpoint
from tttac.support.errors import UserError
from tttac.training.choosing import choose_settings


def listed(board, start, place=np.asarray):
    """The cells, whether each is used, their features and their links, for one game."""
    builder, positions = ShortlistBuilder(board, place), place(start[:, None])
    codes = builder.lines.codes(positions)
    cells, used = builder.choose(positions, codes)
    lines = builder.lines_through(cells, used, codes)
    features, links = builder.features(lines, used), builder.links(cells, used, lines)
    return [np.asarray(part) for part in (cells[0], used[0], features[:, 0], links[:, 0])]


@given(case=unfinished())
def test_a_list_holds_only_free_cells_and_every_one_that_finishes_a_line(case):
    board, start = case
    cells, used, *_ = listed(board, start)
    wins, dangers = lines_of(board).winning_moves(start[:, None])
    free, urgent = {*np.flatnonzero(start == 0)}, {*np.flatnonzero(wins | dangers)}
    assert {*cells[used]} <= free
    assert {*cells[used]} == free or len(free) > LISTED
    assert {*cells[used]} >= urgent or len(urgent) > LISTED


def test_ties_never_empty_a_list():
    for rows in range(3, 21):
        for columns in range(max(rows, 5), 21):
            board = Board(rows, columns, 5)
            builder, empty = (
                ShortlistBuilder(board, np.asarray),
                np.zeros((board.cells, 1), np.int8),
            )
            assert builder.choose(empty, builder.lines.codes(empty))[1].sum() >= 5


@given(case=unfinished())
def test_links_count_the_open_lines_that_two_cells_share(case):
    board, start = case
    cells, used, _, links = listed(board, start)
    expected, k = np.zeros(links.shape), board.k
    for line in winning_lines(board)[0].T:
        own, other = (start[line] > 0).sum(), (start[line] < 0).sum()
        if not (own and other) and own + other < k - 1:
            on_it = np.isin(cells, line) & used
            expected[k - 2 + other if other else own] += np.outer(on_it, on_it)
    expected *= ~np.eye(len(cells), dtype=bool)
    assert np.array_equal(links, expected)


@given(case=unfinished())
def test_a_list_is_the_same_on_torch_as_on_numpy(case):
    assert all(map(np.array_equal, listed(*case), listed(*case, torch.as_tensor)))


def test_only_listed_cells_are_played():
    player = Checkpoint.new(choose_settings({"board": "15x15"})).player()
    start = np.zeros(225, np.int8)
    start[[0, 112]] = 1, -1
    cells, used, *_ = listed(player.board, start)
    assert {*np.flatnonzero(player.predict(start[:, None]).policy)} == {*cells[used]}


@pytest.mark.parametrize("method", ["q-critic", "q-learning"])
def test_a_method_that_values_every_move_takes_no_shortlist(method):
    given = {"board": "9x9", "method": method}
    assert choose_settings(given).inputs == "per-cell"
    with pytest.raises(UserError, match="values every move"):
        choose_settings(given | {"inputs": "shortlist"})
