import random

import numpy as np
import pytest

import tttac
from tttac.agent.baselines import LinePlayer, RandomPlayer
from tttac.evaluation.match import compute_match, margin_of, play_games, play_match
from tttac.game.board import CLASSIC, Board


def test_both_seats_get_the_same_openings_and_their_own_dice():
    player = RandomPlayer(Board(6, 6, 4))
    first, second = (play_games(player, player, 51 - leg, 2, 7, leg)[1] for leg in (0, 1))
    assert np.array_equal(np.stack(first)[:2, :50], second[:2])
    assert (first[2][:50] != second[2]).mean() > 0.8


@pytest.mark.parametrize("pairs", [10, 100, 1000])
@pytest.mark.parametrize(
    "chances",
    [
        {(1, 0): 0.45, (0, 1): 0.45, (1, 1): 0.05, (0, 0): 0.05},  # the opening decides
        {(1, 1): 0.5, (0, 0): 0.5},
        {(1, 1): 0.98, (1, 0): 0.02},
        {(1, 1): 0.97, (0, 0): 0.03},
        {(1, 1): 0.997, (0, 0): 0.003},
        {(0.5, 0.5): 0.97, (1, 0.5): 0.03},
    ],
)
def test_the_interval_covers_the_truth_and_is_not_needlessly_wide(chances, pairs):
    results, shares = np.array(list(chances), float), list(chances.values())
    truth = results.mean(1) @ shares
    matches = np.random.default_rng(0).choice(results, (1000, pairs), p=shares)
    errors = np.abs(matches.mean((1, 2)) - truth)
    margins = np.array([margin_of(*match.T, paired=True) for match in matches])
    assert (errors <= margins).mean() >= 0.935
    assert margins.mean() < np.quantile(errors, 0.97) + 3.5 / pairs


@pytest.mark.parametrize("opening", [0, 2])
def test_played_matches_cover_the_computed_score(opening):
    lines, rival = LinePlayer(CLASSIC), RandomPlayer(CLASSIC)
    truth = compute_match(lines, rival, 60, opening).score
    played = [play_match(lines, rival, 60, opening, seed) for seed in range(100)]
    assert np.mean([match.score for match in played]) == pytest.approx(truth, abs=0.01)
    assert sum(abs(match.score - truth) <= match.margin for match in played) >= 92


@pytest.mark.parametrize("board", ["3x3", "7x7:4"])
def test_one_game_played_many_times_is_exact(board):
    def first_free(position):
        return np.arange(len(position.replace("/", "")), 0, -1)

    match = tttac.load(first_free, board).match(first_free, opening=0)
    assert (match.wins, match.losses, match.score, match.margin) == (100, 100, 0.5, 0)


def test_expected_counts_add_up():
    match = tttac.load("random").match("random", games=101)
    assert (match.wins, match.draws, match.losses, match.exact) == (44, 13, 44, True)


def test_a_function_that_throws_its_own_dice_is_played_and_not_computed():
    dice = random.Random(0)
    match = tttac.load(lambda _: [dice.random() for _ in range(9)]).match("random")
    assert abs(match.score - 0.5) < match.margin
