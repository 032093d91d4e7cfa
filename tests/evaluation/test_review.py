import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.agent.test_search import WIDE, Blank, searcher
from tests.helpers import cli, cli_json
from tttac.evaluation.review import games
from tttac.evaluation.review.judging import review
from tttac.evaluation.review.text import summary
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.reading import read_game
from tttac.game.record import Record
from tttac.game.solvers.minimax import optimal_q
from tttac.game.tree import game_tree, index_among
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
    outcomes = np.sign(optimal_q(CLASSIC)[:, index_among(game_tree(CLASSIC).positions, before)]).T
    for verdict, truth in zip(found.verdicts, outcomes, strict=True):
        assert (verdict.value, verdict.got) == (truth[verdict.cell],) * 2
        assert verdict.best_value == truth[verdict.best] == truth.max()
        assert verdict.mistake == verdict.blunder == (verdict.value < truth.max())
    assert (found.turning_point is None) == (not any(each.mistake for each in found.verdicts))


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
    assert summary(found, record).startswith("Turning point: move 8, O i9.")
    assert "was better (~" in summary(found, record)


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
    blunder = {"cell": 1, "value": -1, "best": 0, "proved": True, "mistake": True}
    assert found["moves"][1].items() >= blunder.items()
    words = cli("review", "-", stdin="(;GM[4]SZ[3];B[bb];W[ba])").stdout
    assert "Turning point: move 2, O 2. 1 was better (draw); this loses to" in words
