import numpy as np
import pytest

import tttac
from tests.helpers import position
from tttac.analysis.defeat import find_defeat
from tttac.analysis.exact import Complete, Exhaustive, odds_against_random
from tttac.analysis.match import Match, play_match
from tttac.analysis.mistakes import find_mistakes
from tttac.analysis.reference import LinePlayer, MinimaxPlayer, RandomPlayer
from tttac.game.board import CLASSIC, Board
from tttac.game.proof import Prover
from tttac.game.record import Record
from tttac.game.tree import whole_game


def test_random_against_random():
    tree = whole_game(CLASSIC)
    odds = odds_against_random(tree, RandomPlayer(CLASSIC).survey(tree).policy, "x")
    assert odds == pytest.approx((0.5849, 0.1270, 0.2881), abs=5e-5)


def test_minimax_is_perfect():
    assert Complete(MinimaxPlayer(CLASSIC)).reached == "perfect"


@pytest.mark.parametrize("name", ["easy", "hard", "lines", "random"])
@pytest.mark.parametrize("seat", ["x", "o"])
def test_the_table_and_the_search_give_one_verdict(name, seat):
    player = tttac.load(name).player
    table, search = Complete(player), Exhaustive(player)
    assert table.unbeatable_as(seat) == search.unbeatable_as(seat)
    assert table.against_random(seat) == pytest.approx(search.against_random(seat))


def test_exact_returns_match_sampled_games():
    player = tttac.load("easy").player
    exact = sum(Complete(player).sampled_return(seat) for seat in "xo") / 2
    match = play_match(player, RandomPlayer(CLASSIC), 20_000, opening=0)
    assert match.score == pytest.approx((exact + 1) / 2, abs=0.01)


@pytest.mark.parametrize(("name", "board"), [("medium", "3x3"), ("easy", "4x4"), ("easy", "7x7:4")])
def test_a_defeat_is_a_game_that_the_agent_could_play_and_loses(name, board):
    player = tttac.load(name, board).player
    record = Record(player.board)
    for cell in find_defeat(player, "o"):
        assert record.mover == "X" or player.choices(record.position[:, None])[cell] > 0
        record.play(cell)
    assert record.winner == "X"


def test_nothing_beats_hard():
    assert [find_defeat(tttac.load("hard").player, seat) for seat in "xo"] == [None, None]


def test_each_listed_mistake_loses_something(young):
    mistakes = find_mistakes(young.player)
    assert mistakes
    for mistake in mistakes:
        proofs = Prover(CLASSIC).solve(mistake.position).moves
        assert proofs[mistake.cell].outcome < proofs[mistake.better].outcome
    assert find_mistakes(tttac.load("hard").player) == []


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("XX./OO./...", [2]),
        ("XX./O../...", [2]),
        (".../.../...", [4]),
        (".../.X./...", [0, 2, 6, 8]),
    ],
)
def test_the_line_player(text, cells):
    assert np.flatnonzero(LinePlayer(CLASSIC).choices(position(text)[:, None])).tolist() == cells


def test_both_seats_get_the_same_openings():
    lines = LinePlayer(Board(6, 6, 4))
    match = play_match(lines, lines, 100, opening=2)
    assert (match.games, match.wins) == (100, match.losses)


def test_a_margin_shrinks_with_games_and_is_never_zero():
    assert 0 < Match(400, 0, 0).margin < Match(40, 0, 0).margin
    assert Match(100, 0, 100).margin == pytest.approx(0.069, abs=0.001)
