"""A comparison says what its seeds support, in the room that it has."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tttac.experiments.comparison import Comparison, Trial
from tttac.experiments.findings import finding_of, likely_range, short_labels
from tttac.experiments.quantities import OPTIMAL
from tttac.experiments.standings import standings_table
from tttac.storage.history import History, Milestone


@pytest.mark.parametrize(
    ("figures", "finding"),
    [
        ({"a": [1, 2, 5], "b": [4, 6, 7]}, "no clear difference; the seeds overlap."),
        ({"a": [100, 100], "b": [100, 100]}, "no clear difference; the seeds overlap."),
        ({"a": [1], "b": [9]}, "no clear difference; one seed cannot show one."),
        ({"a": [1, 2, 3], "b": [4, 6, 7]}, "higher with b (6.0%) than with a (2.0%)."),
        (
            {"a": [5, 7], "b": [1, 3]},
            "with a (6.0%) than with b (2.0%); two seeds may differ by chance.",
        ),
        (
            {"a": [1, 2, 3], "b": [4, 6, 8], "c": [5, 7, 9]},
            "higher with c (7.0%) and b (6.0%) than with a (2.0%).",
        ),
        ({"a": [1, 2, 3], "b": [2, 4, 6], "c": [5, 7, 9]}, "with c (7.0%) than with a (2.0%)."),
        (
            {"a": [1, 2, 3], "b": [7, 8, 9], "c": [4, 5, 6]},
            "highest with b (8.0%), then c (5.0%), then a (2.0%).",
        ),
    ],
)
def test_findings(figures, finding):
    assert finding_of(OPTIMAL, {x: np.array(y, float) for x, y in figures.items()}).endswith(
        finding
    )


@pytest.mark.parametrize(
    ("seeds", "kept"), [(5, (1, 5)), (8, (1, 8)), (9, (2, 8)), (100, (40, 61))]
)
def test_many_seeds_give_the_textbook_interval_for_a_median(seeds, kept):
    assert likely_range(np.arange(1.0, seeds + 1)) == kept


def test_equal_arms_are_seldom_told_apart():
    generator = np.random.default_rng(0)
    draws = [dict(zip("ab", generator.normal(70, 5, (2, 5)), strict=True)) for _ in range(500)]
    assert sum("no clear" not in finding_of(OPTIMAL, draw) for draw in draws) < 15


def test_labels_keep_only_what_differs():
    labels, shared = short_labels(["a2c batch=8 steps=1", "a2c batch=8 steps=mc"])
    assert (list(labels.values()), shared) == (["steps=1", "steps=mc"], "a2c batch=8")
    labels, shared = short_labels(["a2c batch=8", 'a2c batch=8 code="my loss.py"'])
    assert (list(labels.values()), shared) == (["a2c", 'a2c code="my loss.py"'], "batch=8")


def interrupted():
    def trial(arm, seed, **figures):
        rows = [{"games": x, "optimal": x, "positions": 100} | figures for x in (0, 90 + seed)]
        return Trial(arm, seed, History(tuple(rows), {"unbeatable": Milestone(1, 50, 0.1)}))

    arms = "a2c", "a3c workers=4 rate=0.012 momentum=0.5 schedule=1500 entropy=0.25"
    trials = trial(arms[0], 0), trial(arms[1], 0, staleness=3), trial(arms[0], 1)
    return Comparison(arms, "games", 100, 200, ("staleness", "strength"), trials=trials)


def test_an_interrupted_comparison_gives_its_true_counts():
    comparison = interrupted()
    assert comparison.extent == "1 to 2 seeds, 100 games each"
    assert [arm["seeds"] for arm in comparison.summary()["arms"]] == [2, 1]
    assert standings_table(comparison, 200)[1].split()[:4] == ["a2c", "2", "0.0", "(0.0–0.0)"]


@given(st.integers(45, 200))
def test_the_table_fits_and_keeps_what_the_claim_is_about(width):
    table = standings_table(interrupted(), width)
    assert max(map(len, table)) <= width
    assert all(word in table[0] for word in ("staleness", "optimal"))
    assert " 3.0" in table[2]
