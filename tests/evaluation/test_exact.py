from concurrent.futures import CancelledError

import numpy as np
import pytest

import tttac
from tests.helpers import position
from tttac.agent.baselines import LinePlayer, MinimaxPlayer, RandomPlayer
from tttac.evaluation.exact.greedy_strength import (
    CompleteStrength,
    ExactStrength,
)
from tttac.evaluation.exact.losing_lines import find_defeat
from tttac.evaluation.exact.mistakes import find_mistakes
from tttac.evaluation.exact.outcome_probabilities import (
    OutcomeProbabilities,
    outcomes_against_random,
)
from tttac.evaluation.exact.played_strength import StrengthInSeat, as_played
from tttac.evaluation.match import play_match
from tttac.game.board import CLASSIC, Board
from tttac.game.record import Record
from tttac.game.solvers.minimax import optimal_q
from tttac.game.solvers.proof import Prover
from tttac.game.solvers.tablebase import tablebase
from tttac.game.tree import game_tree
from tttac.support.progress import tracking_progress


def test_random_against_random():
    tree = game_tree(CLASSIC)
    odds = outcomes_against_random(tree, RandomPlayer(CLASSIC).predict_all(tree).policy, "x")
    assert odds == pytest.approx((0.5849, 0.1270, 0.2881), abs=5e-5)


def test_minimax_is_perfect():
    assert CompleteStrength(MinimaxPlayer(CLASSIC)).reached == "perfect"


@pytest.mark.parametrize("name", ["easy", "hard", "lines", "random"])
@pytest.mark.parametrize("seat", ["x", "o"])
def test_the_table_and_the_search_give_one_verdict(name, seat):
    player = tttac.load(name).player
    table, search = CompleteStrength(player), ExactStrength(player)
    assert table.unbeatable_as(seat) == search.unbeatable_as(seat)
    assert table.against_random(seat) == pytest.approx(search.against_random(seat))


def test_exact_returns_match_sampled_games():
    player = tttac.load("easy").player
    exact = sum(CompleteStrength(player).sampled_return(seat) for seat in "xo") / 2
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


@pytest.mark.parametrize("board", ["3x3", "3x4:3", "4x3:4"])
def test_the_tablebase_agrees_with_the_tree(board):
    board = Board.parse(board)
    scores, q = tablebase(board).move_scores(game_tree(board).positions), optimal_q(board)
    assert np.array_equal(scores == scores.max(0), q == q.max(0))
    assert np.array_equal(np.sign(scores), np.sign(q))


@pytest.mark.parametrize("board", ["4x4", "4x4:3"])
def test_the_tablebase_agrees_with_the_proof_search(board):
    board, generator = Board.parse(board), np.random.default_rng(0)
    for _ in range(6):
        record = Record(board)
        for cell in generator.permutation(16).tolist():
            if record.over:
                break
            if record.ply >= 4:
                scores = tablebase(board).move_scores(record.position[:, None])[:, 0]
                for move, proof in Prover(board).solve(record.position).moves.items():
                    assert scores[move] == proof.outcome * (17 - record.ply - proof.plies)
            record.play(cell)


def test_minimax_loses_only_where_the_board_is_lost():
    assert find_defeat(MinimaxPlayer(Board(4, 4, 4)), "o") is None
    assert len(find_defeat(MinimaxPlayer(Board(4, 4, 3)), "o")) == 5


def test_medium_is_described_as_it_is_met_in_play():
    player = tttac.load("medium").player
    for seat, played in zip("xo", as_played(CompleteStrength(player)).seats, strict=True):
        assert played.unbeatable == (find_defeat(player, seat) is None)


def test_a_rare_loss_is_never_shown_as_none():
    assert StrengthInSeat(False, OutcomeProbabilities(1 - 1e-9, 0, 1e-9)).format_loss() == "<0.01%"
    assert (
        StrengthInSeat(False, OutcomeProbabilities(1, 0, 0), sampled=True).format_loss() == "~<0.1%"
    )
    assert StrengthInSeat(True, OutcomeProbabilities(1, 0, 0)).format_loss() == "0.00%"


def test_long_analysis_reports_progress_and_can_be_cancelled():
    shares = []
    with pytest.raises(CancelledError), tracking_progress(shares.append, lambda: len(shares) == 3):
        tttac.judge("lines", "4x4")
    assert shares == [0, 1 / 16, 2 / 16]
