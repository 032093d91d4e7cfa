import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tttac
from tests.agent.test_search import WIDE, Blank, searcher
from tests.helpers import cli, cli_json
from tttac.evaluation.review import games
from tttac.evaluation.review.judging import judge_move, review
from tttac.evaluation.review.stored import load_review, review_to_data, save_review
from tttac.evaluation.review.text import explain, kind_of_mistake, summary
from tttac.evaluation.review.verdicts import is_good_enough
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.reading import read_game
from tttac.game.lines import lines_of
from tttac.game.record import Record
from tttac.game.solvers.minimax import optimal_q
from tttac.game.tree import index_in_game
from tttac.support.errors import UserError

# O ignores an open three, X misses the win, and O ignores it again.
TWICE_IGNORED = read_game("c5 a1 d5 i1 e5 a9 i7 i9 f5 g5 b5", WIDE).record


@given(st.permutations(range(9)), st.integers(1, 9))
def test_on_3x3_every_verdict_is_the_solvers(cells, length):
    record = Record(CLASSIC)
    for cell in cells[:length]:
        if not record.over:
            record.play(cell)
    found = review(Blank(CLASSIC), record.positions, record.moves)
    before = np.stack(record.positions[:-1], 1)
    outcomes = np.sign(optimal_q(CLASSIC)[:, index_in_game(CLASSIC, before)]).T
    wins, blocks = lines_of(CLASSIC).winning_moves(before)
    urgent = np.where(wins.any(0), wins, blocks & (blocks.sum(0) == 1)).T
    for verdict, truth, cells in zip(found.verdicts, outcomes, urgent, strict=True):
        assert verdict.oversight == (cells.any() and not cells[verdict.cell])
        assert (verdict.value, verdict.got) == (truth[verdict.cell],) * 2
        assert verdict.best_value == truth[verdict.best] == truth.max()
        assert verdict.mistake == verdict.blunder == (verdict.cost > 0 or verdict.oversight)
    assert (found.turning_point is None) == (not any(each.cost for each in found.verdicts))


def test_the_turning_point_is_the_losers_last_mistake_and_its_line_wins():
    record = TWICE_IGNORED
    found = review(searcher(WIDE, 60), record.positions, record.moves)
    assert [ply for ply, each in enumerate(found.verdicts) if each.mistake] == [5, 6, 7]
    assert found.turning_point == 7
    turning = found.verdicts[7]
    assert (turning.got, turning.could_have) == (-1, None)
    assert WIDE.cell_name(turning.best) in ("b5", "f5")
    assert Record.of(WIDE, record.moves[:8] + turning.line).winner == "X"
    assert not found.verdicts[0].proved
    assert summary(found).startswith("Turning point: move 8, O i9.")
    assert "was better (~" in summary(found)


def test_a_game_that_could_not_be_saved_has_no_turning_point():
    record = read_game("c3 a1 c2 c1 c4", Board(5, 5, 3)).record
    found = review(Blank(record.board), record.positions, record.moves)
    assert found.turning_point is None
    assert found.exact.tolist() == [1] * 5


def test_the_first_verdicts_need_no_network_and_it_can_be_cancelled_there():
    player, early = Blank(WIDE), []
    record = TWICE_IGNORED
    found = review(player, record.positions, record.moves, lambda: bool(early), early.append)
    assert np.isnan(early[0].critic).all()
    assert early[0].verdicts[7].got == -1
    assert found.progress < 1
    assert len(player.calls) < 20


def test_python_reviews_cells_and_refuses_a_reviewer_without_a_critic():
    assert games.review([4, 1, 0, 2, 3, 5, 8]).turning_point == 1
    assert games.review("(;GM[4]SZ[3])").verdicts == []
    with pytest.raises(UserError, match="no critic"):
        games.review("5 2", agent="lines")


def test_the_command_gives_json_and_words():
    found = cli_json("review", "b2", "b1", "a1")
    assert found["turning_point"] == 1
    assert found["accuracy"] == {"x": 1, "o": 0}
    blunder = {"cell": 1, "value": -1, "best": 0, "proved": True, "mistake": True}
    assert found["moves"][1].items() >= blunder.items()
    words = cli("review", "-", stdin="(;GM[4]SZ[3];B[bb];W[ba])").stdout
    assert "Turning point: move 2, O 2. 1 was better (draw); this loses to" in words


@pytest.mark.parametrize(
    ("moves", "best", "words"),
    [
        ("d5 c5 e5 a1 f5 i1 g5 a9", "h5", "h5 was better"),
        ("d5 c5 e5 a1 f5 i1 c8 a9 d8 i9 e8 a3 g5 a7", "h5", "h5 was needed to block"),
        ("d5 a1 e5 i1 f5 a9 g5 i9 b2", "h5", "h5 wins at once"),
    ],
)
def test_ignoring_a_four_or_missing_a_win_in_one_is_a_blunder(moves, best, words):
    record = read_game(moves, WIDE).record
    verdict = review(searcher(WIDE, 8), record.positions, record.moves).verdicts[-1]
    assert (kind_of_mistake(verdict), WIDE.cell_name(verdict.best)) == ("blunder", best)
    assert explain(verdict, WIDE).startswith(words)
    assert Record.of(WIDE, record.moves + verdict.line).winner == "X"


def test_accuracy_and_evaluation_are_each_sides_own():
    found = games.review("5 1 9 2 3 7 6")  # O's second move loses.
    assert found.accuracy == {"x": 1, "o": 0.5}
    assert found.evaluation("X").tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert found.evaluation("O").tolist() == [0, 0, 0, 0, -1, -1, -1, -1]
    assert (found.mistakes("X"), found.mistakes("O")) == ([], [3])
    assert repr(found).splitlines()[:3] == [
        "Review of 7 moves on 3x3",
        "Accuracy: X 100%, O 50%",
        "Mistakes by O: move 4",
    ]
    record = Record.of(CLASSIC, [4, 0, 8, 1, 2, 6, 5])
    from_move_4 = review(Blank(CLASSIC), record.positions[3:], record.moves[3:])
    assert from_move_4.accuracy == {"x": 1, "o": 0}


def test_a_puzzle_accepts_exactly_the_moves_that_keep_the_draw():
    player = Blank(CLASSIC)
    record = Record.of(CLASSIC, [4, 1])
    mistake = review(player, record.positions, record.moves).verdicts[1]
    attempts = [judge_move(player, record.positions[1], cell) for cell in range(9) if cell != 4]
    assert [each.cell for each in attempts if is_good_enough(each, mistake)] == [0, 2, 6, 8]
    for cell in 4, 9, -1:
        with pytest.raises(UserError, match="cell"):
            judge_move(player, record.positions[1], cell)


def test_a_variation_is_judged_by_search_on_a_large_board():
    player = searcher(WIDE, 8)
    open_three = TWICE_IGNORED.positions[5]
    assert not judge_move(player, open_three, 41).mistake  # f5 blocks it.
    assert judge_move(player, open_three, 80).blunder


def test_a_stored_review_is_read_again_only_for_its_game_and_agent(tmp_path):
    agent = tttac.load("hard+4", WIDE)
    record = TWICE_IGNORED
    game_file = tmp_path / "game.sgf"
    found = review(agent.player, record.positions, record.moves)
    assert load_review(game_file, record, agent) is None
    save_review(game_file, found, record, agent)
    again = load_review(game_file, record, agent)
    assert (again.verdicts, repr(again)) == (found.verdicts, repr(found))
    assert np.array_equal(again.exact, found.exact, equal_nan=True)
    assert load_review(game_file, Record.of(WIDE, record.moves[:-1]), agent) is None
    assert load_review(game_file, record, tttac.load("hard+5", WIDE)) is None
    retrained = replace(agent, checkpoint=tttac.load("hard", "15x15").checkpoint)
    assert load_review(game_file, record, retrained) is None

    text = json.dumps(review_to_data(found, record, agent), allow_nan=False)
    for damaged in text[:-9], text.replace("true", "false"), "[]", '{"review": 1}', "":
        (tmp_path / "reviews" / "game.json").write_text(damaged)
        assert load_review(game_file, record, agent) is None
    save_review(game_file, found._replace(progress=0.5), record, agent)
    assert load_review(game_file, record, agent) is None
