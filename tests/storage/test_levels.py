import json
from itertools import pairwise

import numpy as np
import pytest

import tttac
from benchmarks.tricks import straight_rows, unanswered, wins_by_rote
from tttac.evaluation.exact.greedy_strength import CompleteStrength
from tttac.evaluation.exact.losing_lines import can_lose, find_defeat
from tttac.evaluation.exact.mistakes import find_mistakes
from tttac.evaluation.match import play_games
from tttac.evaluation.player_rating import (
    after_game,
    opponent_rating,
    player_rating,
    suggested_opponent,
)
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.movelist import read_moves
from tttac.game.lines import lines_of
from tttac.game.solvers.minimax import minimax, optimal_moves
from tttac.game.tree import game_tree
from tttac.storage import store
from tttac.storage.files import BUNDLED
from tttac.storage.levels import level_file, level_rating
from tttac.storage.names import LADDER, LEVELS

TREE = game_tree(CLASSIC)
WINS, DANGERS = lines_of(CLASSIC).winning_moves(TREE.positions)


def possible(level):
    return tttac.load(level).player.choices(TREE.positions) > 0


def test_hard_varies_and_never_errs_or_passes_over_a_win():
    moves = possible("hard")
    assert not (moves & ~optimal_moves(CLASSIC)).any()
    assert not (moves & ~WINS & WINS.any(0)).any()
    assert moves[:, 0].sum() > 1
    assert (moves.sum(0) > 1).mean() > 0.2


def test_hard_still_blocks_when_it_is_lost():
    assert not (possible("hard") & ~DANGERS & DANGERS.any(0) & ~WINS.any(0)).any()


def test_mediums_critic_does_not_discount_a_forced_win_away():
    medium, wins = tttac.load("medium").player, minimax(TREE, 1.0)[1] > 0
    assert medium.gamma >= 0.9
    assert medium.predict_all(TREE).value[wins & ~WINS.any(0)].mean() > 0.35


def test_medium_wins_and_blocks_but_can_be_beaten():
    moves = possible("medium")
    assert not (moves & ~WINS & WINS.any(0)).any()
    assert not (moves & ~DANGERS & (DANGERS.sum(0) == 1) & ~WINS.any(0)).any()
    assert find_defeat(tttac.load("medium").player, "o")


@pytest.mark.parametrize("seat", ["x", "o"])
def test_the_levels_are_clearly_ordered(seat):
    returns = [
        CompleteStrength(tttac.load(level).player).sampled_return(seat)
        for level in ("easy", "medium", "hard")
    ]
    assert (np.diff(returns) > 0.04).all()


@pytest.mark.parametrize("board", ["4x5:3", "7x6:4", "8x8:5", "11x11:6"])
def test_matches_order_the_levels_on_larger_boards(board):
    assert tttac.load("medium", board).match("easy", games=60).score > 0.6
    assert tttac.load("hard", board).match("medium", games=60).score > 0.55


@pytest.mark.parametrize("board", ["3x15:3", "4x4", "6x9:4", "7x8:5", "15x15:5"])
def test_hard_takes_wins_and_blocks_on_any_board(board):
    assert find_mistakes(tttac.load("hard", board).player, 1000) == []


@pytest.mark.parametrize(
    ("board", "score"), [("4x5:4", 0.48), ("6x7:4", 0.6), ("7x8:5", 0.54), ("15x15:5", 0.85)]
)
def test_hard_holds_its_own_against_the_line_player(board, score):
    assert tttac.load("hard", board).match("lines", games=200).score > score


def test_every_board_has_its_networks_and_every_network_a_board():
    sides = range(3, 21)
    boards = [Board(r, c, k) for r in sides for c in sides for k in range(3, min(max(r, c), 6) + 1)]
    files = {level_file(level, board) for level in LEVELS for board in boards}
    assert files == {*BUNDLED.glob("*.safetensors")}
    for board in boards:
        ratings = [level_rating(level, board) for level in LADDER]
        assert ratings == sorted(ratings)


@pytest.mark.parametrize("board", ["7x7:4", "9x9:4", "15x15:4", "9x9:5", "10x14:5", "9x12:6"])
def test_hard_answers_an_open_row_anywhere(board):
    hard = tttac.load("hard", board).player
    assert unanswered(hard).mean() <= 0.005
    assert not straight_rows(hard).any()


@pytest.mark.parametrize(
    ("board", "moves", "answers"),
    [("9x9:5", "c1 e5 d1 e6 e1", "b1 f1"), ("9x9:4", "f3 a9 g4", "e2 h5")],
)
def test_hard_stops_the_tricks_that_once_beat_it(board, moves, answers):
    hard = tttac.load("hard", board)
    assert {*np.flatnonzero(hard.analyze(moves).policy)} <= {*read_moves(answers, hard.board)}


def test_hard_is_unbeatable_on_4x4_however_it_varies():
    hard = tttac.load("hard", "4x4").player
    assert not any(can_lose(hard, seat, hard.choices) for seat in "xo")


def test_a_memorised_game_seldom_beats_hard_again():
    hard = tttac.load("hard", "15x15:5").player
    moves = "i5 j6 h5 i7 k5 j5 j7 k7 l8 j8 k8 i4 k9 h7 j10 k10 l10 i10 m10"
    replays = np.array(read_moves(moves, hard.board))[:, None].repeat(200, 1)
    assert wins_by_rote(hard, replays).mean() < 0.05


def test_each_level_scores_55_to_90_percent_against_the_one_below_in_gomoku():
    for weaker, stronger in pairwise(LADDER):
        assert 0.55 <= tttac.load(stronger, "11x11:5").match(weaker, games=100).score <= 0.9


def test_the_ladder_is_in_order_on_3x3():
    for weaker, stronger in pairwise(LADDER[:-1]):
        assert tttac.load(stronger).match(weaker).score > 0.5
    assert tttac.load("level10").match("level9").score == 0.5


@pytest.mark.parametrize("level", ["level1", "level4", "level8"])
def test_a_level_plays_near_the_stones(level):
    player = tttac.load(level, "20x20:5").player
    _, plies = play_games(player, player, games=5, opening=0, seed=0)
    for cells in np.array(plies).T:
        points = np.stack(np.divmod(cells[cells >= 0], 20), 1)
        distances = [abs(points[:i] - points[i]).max(1).min() for i in range(1, len(points))]
        assert np.mean(np.array(distances) <= 2) > 0.9
        assert max(distances) <= 4


@pytest.mark.parametrize(("level", "chance"), [("level1", 0.3), ("level3", 0.8), ("level5", 1)])
def test_a_low_level_overlooks_a_four_and_builds_beside_its_own_stones(level, chance):
    agent = tttac.load(level, "9x9:5")
    policy = np.array(agent.analyze("d5 c5 e5 c6 f5 c4 g5").policy)
    assert policy[read_moves("h5", agent.board)[0]] == pytest.approx(chance)
    assert policy.reshape(9, 9)[2:7, 1:4].sum() == pytest.approx(1 - chance)


def test_beyond_3x3_easy_and_medium_are_rungs_that_a_run_can_train_against():
    for name, rung in ("easy", "level1"), ("medium", "level5"):
        analyses = [tttac.load(each, "7x7:4").analyze("d4 c3") for each in (name, rung)]
        assert analyses[0] == analyses[1]
        assert opponent_rating(tttac.load(name, "7x7:4")) == level_rating(rung, Board(7, 7, 4))
    tttac.train("mine", board="5x5:4", opponent="medium", games=8, batch=4)
    assert tttac.train("mine", resume=True, games=8).agent.checkpoint.counters.updates > 0


def test_a_profile_with_a_levels_name_keeps_it(tmp_path):
    tttac.train("level3", games=8)
    resumed = tttac.train("level3", resume=True, games=8)
    assert [profile.name for profile in store.list_profiles().profiles] == ["level3"]
    profile = tttac.load("Level3")
    level = tttac.load("builtin:level3")
    assert profile.checkpoint.run_id == resumed.agent.checkpoint.run_id
    assert (opponent_rating(profile), level.name) == (None, "builtin:level3")
    assert opponent_rating(level) == level_rating("level3", CLASSIC)
    at_level3 = {"3x3": {"rating": opponent_rating(level), "games": 1}}
    assert suggested_opponent(at_level3, CLASSIC) == "builtin:level3"
    assert level.on("9x9").name == "builtin:level3"
    with pytest.raises(tttac.UserError, match="not 9x9"):
        profile.on("9x9")
    assert tttac.train("pupil", opponent="level3", games=8).agent.checkpoint.opponent is not None
    store.export("level3", tmp_path / "copy.safetensors")
    store.rename("level3", "mine")
    assert (
        tttac.load("level3").analyze("5") == level.analyze("5") != tttac.load("mine").analyze("5")
    )


def test_the_players_rating_follows_unaided_games_on_each_kind_of_board():
    board = Board.parse("15x15")
    assert suggested_opponent({}, board) == "level2"
    opponent = tttac.load("level2", board)
    start = player_rating({}, board).rating
    assert after_game({}, opponent, 1, had_help=True) == {}
    assert after_game({}, tttac.load("lines", board), 1, had_help=False) == {}
    ratings = json.loads(json.dumps(after_game({}, opponent, 1, had_help=False)))
    assert player_rating(ratings, Board.parse("19x19")) == (start + 200, 1)
    assert player_rating(ratings, CLASSIC).games == 0
    assert suggested_opponent(ratings, board) == "level3"
    assert suggested_opponent(after_game({}, opponent, 0, had_help=False), board) == "level1"
    for damaged in 7, {"rating": "x", "games": 1}, {"rating": float("nan"), "games": 1}:
        assert player_rating({"k5": damaged}, board) == (start, 0)


def test_level10_shows_its_search_in_its_name_and_never_trains_a_network():
    agent = tttac.load("level10").on("9x9")
    assert agent.name == tttac.load(agent.name).name == "level10+20"
    assert opponent_rating(agent) == level_rating("level10", agent.board)
    assert opponent_rating(tttac.load("level10+400")) is None
    with pytest.raises(tttac.UserError, match="search never trains"):
        tttac.train(opponent="level10", games=8)
