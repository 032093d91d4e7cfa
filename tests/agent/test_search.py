import itertools
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import tttac
from tests.helpers import games, position
from tttac.agent.baselines import RandomPlayer
from tttac.agent.level_player import Sampling
from tttac.agent.player import Player, Prediction, evenly
from tttac.agent.search import player as search
from tttac.agent.search import puct
from tttac.agent.search.node import Node
from tttac.agent.search.player import Budget, SearchPlayer, split_budget
from tttac.agent.search.tactics import cells_in, tactics_of
from tttac.evaluation.exact.greedy_strength import judge
from tttac.game.board import CLASSIC, Board
from tttac.game.lines import lines_of
from tttac.game.record import Record
from tttac.game.solvers.minimax import optimal_q
from tttac.game.solvers.proof import Prover
from tttac.game.tree import game_tree
from tttac.support.errors import UserError

WIDE = Board(9, 9, 5)
EMPTY = np.zeros(WIDE.cells, np.int8)


@dataclass(frozen=True, eq=False)
class Blank(Player):
    """Knows nothing, except that owning the `prized` cell is good."""

    prized: int | None = None
    calls: list = field(default_factory=list)
    has_critic = True

    def _predict(self, positions):
        self.calls.append(positions.shape[1])
        value = np.zeros(positions.shape[1]) if self.prized is None else positions[self.prized] / 2
        return Prediction(evenly(positions == 0), value)


def searcher(board, *budget, **knowledge):
    return SearchPlayer.over(Blank(board, **knowledge), Budget(*budget))


@given(games(20), st.data())
def test_winning_moves_agree_with_the_rules(record, data):
    board, now = record.board, data.draw(st.sampled_from(record.positions[:-1][-6:]))
    tactics = tactics_of(board)
    for side, cells in zip(
        tactics.sides(now), lines_of(board).winning_moves(now[:, None]), strict=True
    ):
        assert set(cells_in(tactics.winning_moves(side))) == set(np.flatnonzero(cells))


@given(games(10))
def test_a_vcf_forces_every_reply_and_no_stone_outside_its_defences_stops_it(record):
    board, tactics = record.board, tactics_of(record.board)

    def forces(start, line):
        now = start
        for ply, cell in enumerate(line):
            wins, dangers = lines_of(board).winning_moves(now[:, None])
            if now[cell] or (ply % 2 and (wins.any() or not dangers[cell])):
                return False
            last, now = wins[cell], -now
            now[cell] = -1
        return last

    for start in record.positions[:-1][-12:]:
        attacker, defender = tactics.sides(start)
        if not tactics.winning_moves(attacker) and (vcf := tactics.vcf(attacker, defender, 60)):
            assert forces(start, vcf.line)
            for cell in set(np.flatnonzero(start == 0)) - set(cells_in(vcf.defences)):
                assert forces(start - (np.arange(board.cells) == cell), vcf.line)


def test_with_room_it_proves_the_truth_of_every_3x3_position():
    prediction = searcher(CLASSIC, 10_000).predict(game_tree(CLASSIC).positions)
    outcomes = np.sign(optimal_q(CLASSIC))
    assert np.array_equal(prediction.value, outcomes.max(0))
    assert (outcomes == outcomes.max(0))[prediction.policy > 0].all()
    assert not prediction.policy[game_tree(CLASSIC).positions != 0].any()


@given(games(5), st.integers(1, 300), st.data())
def test_whatever_it_calls_proved_is_true_and_its_line_is_legal(record, positions, data):
    now = data.draw(st.sampled_from(record.positions[:-1][-8:]))
    assume((now == 0).sum() <= 14)
    result = searcher(record.board, positions).search(now)
    assert result.positions <= positions
    assert result.move == result.shares.argmax()
    Record.of(record.board, result.line, now)
    if result.outcome is not None:
        proofs, best = Prover(record.board).solve(now)
        assert result.outcome == best.outcome == proofs[result.move].outcome


def test_it_repairs_a_half_trained_agent():
    easy = tttac.load("easy").player
    assert judge(easy).reached is None
    assert judge(SearchPlayer.over(easy, Budget(50))).reached == "perfect"


def test_it_follows_the_critic_and_not_a_levels_sharpened_policy():
    result = searcher(Board(4, 5, 4), 300, prized=13).search(np.zeros(20, np.int8))
    assert (result.move, result.outcome) == (13, None)
    assert result.value > 0.2
    sharp = replace(tttac.load("easy").player, sampling=Sampling(0.1, 0.9))
    assert (
        SearchPlayer.over(sharp, Budget(9))
        .evaluator.predict(position(".../.../...")[:, None])[0]
        .all()
    )


def test_knowing_nothing_it_answers_an_open_three_and_still_blocks_when_lost():
    assert searcher(WIDE, 30).search(position("c1 e5 d1 e6 e1", WIDE)).move in (1, 5)
    lost = searcher(WIDE, 30).search(position("c1 e5 d1 e6 e1 a9 f1", WIDE))
    assert lost.outcome == -1
    assert lost.move in (1, 6)


def test_below_the_root_it_finds_a_defence_that_is_not_among_the_actors_likeliest_moves():
    # The only move that the actor considers, a1, is far from the open three on the last row.
    tactics = tactics_of(WIDE)
    sides = tactics.sides(position("c9 e5 d9 a2 e9", WIDE))
    node = Node(tactics, *sides, may_have_vcf=True)
    node.expand([0], [1.0], value=0.0)
    node.check_for_threat(tactics, *sides)
    assert {73, 77} <= set(node.moves) <= set(range(72, 81))
    assert sum(node.priors) == pytest.approx(1)


@given(games(10), st.data())
def test_a_side_without_a_vcf_has_none_after_its_opponents_move(record, data):
    tactics = tactics_of(record.board)
    start = data.draw(st.sampled_from(record.positions[:-1]))
    mover, opponent = tactics.sides(start)
    assume(not tactics.winning_moves(mover) and not tactics.winning_moves(opponent))
    if tactics.vcf(opponent, mover, 200) is None:
        cell = data.draw(st.sampled_from(np.flatnonzero(start == 0).tolist()))
        attacker, defender = tactics.play(mover, opponent, cell)
        assert tactics.winning_moves(defender) or not tactics.vcf(attacker, defender, 30)


@pytest.mark.parametrize(("moves", "value"), [("d1 e5", 0.5), ("e5 d1 a9 b8 i9 i5", -0.5)])
def test_it_reports_values_on_the_critics_scale(moves, value):
    assert searcher(WIDE, 20, prized=3).search(position(moves, WIDE)).value == pytest.approx(value)


def test_a_search_in_positions_is_the_same_alone_in_a_batch_and_after_another():
    player, other = searcher(WIDE, 120, prized=3), position("e5 d4", WIDE)
    alone = player.search(EMPTY)
    player.search(other)
    assert np.array_equal(player.search(EMPTY).shares, alone.shares)
    assert np.array_equal(player.predict(np.stack([other, EMPTY], 1)).policy[:, 1], alone.shares)


def test_over_a_symmetric_agent_its_answer_turns_with_the_board():
    player = tttac.load("hard+40", "5x5:4").player
    grid = position("b1 c3 d3", player.board).reshape(5, 5)
    first, turned = (player.search(each.ravel()) for each in (grid, np.rot90(grid)))
    assert player.symmetric
    assert np.array_equal(np.rot90(first.shares.reshape(5, 5)).ravel(), turned.shares)
    assert np.rot90(np.arange(25).reshape(5, 5)).ravel()[turned.line].tolist() == first.line
    opening = player.search(np.zeros(25, np.int8))
    assert opening.move == opening.shares.argmax()
    assert np.array_equal(opening.shares, opening.shares[::-1])


@pytest.fixture
def clocked(monkeypatch):
    """A player with a second, whose network takes a millisecond a call and one a position."""
    player = SearchPlayer.over(Blank(WIDE), Budget(seconds=1))
    calls = player.base.calls
    monkeypatch.setattr(search.time, "perf_counter", lambda: (len(calls) + sum(calls)) / 1000)
    return player


def test_a_search_in_seconds_uses_its_time_reports_and_keeps_its_tree(clocked):
    reports = []
    first = clocked.search(EMPTY, progress=lambda _, done: reports.append(done))
    assert 0.95 < search.time.perf_counter() < 1.01
    assert len(reports) >= 8
    assert reports == sorted(reports)
    assert clocked.search(EMPTY, stop=lambda: True).line[:2] == first.line[:2] != first.line[:1]


def test_it_stops_when_told_and_takes_no_time_over_a_forced_move(clocked):
    asked = itertools.count()
    assert EMPTY[clocked.search(EMPTY, stop=lambda: next(asked) > 2).move] == 0
    assert clocked.search(position("a1 e5 b1 e6 c1 a9 d1", WIDE)).move == 4
    assert search.time.perf_counter() < 0.05


def test_a_long_search_forgets_rather_than_grows(monkeypatch):
    monkeypatch.setattr(puct, "MAX_NODES", 100)
    player = searcher(WIDE, 2000, prized=7)
    tree = puct.Search(WIDE, EMPTY, {})
    sizes = [len(tree.table) for _ in player.simulate([tree], player.budget)]
    assert (tree.result().positions, tree.result().move) == (2000, 7)
    assert max(sizes) < 200


@pytest.mark.parametrize(
    ("name", "agent", "budget"),
    [
        ("hard+400", "hard", Budget(400)),
        ("my+run + 1.5 S", "my+run", Budget(seconds=1.5)),
        ("día+300ms", "día", Budget(seconds=0.3)),
        ("c++", "c++", None),
    ],
)
def test_budgets_in_names(name, agent, budget):
    assert split_budget(name) == (agent, budget)


def test_impossible_searches_are_refused():
    for name in "hard+0", "hard+1.5", "hard+0s", "hard+9999s", "hard+" + "9" * 400:
        with pytest.raises(UserError, match="as in \\+400"):
            split_budget(name)
    with pytest.raises(UserError, match="critic"):
        SearchPlayer.over(RandomPlayer(CLASSIC), Budget(5))
