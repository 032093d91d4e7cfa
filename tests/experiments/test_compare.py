"""Comparisons from Python, on any executor, and their figures."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest

import tttac
from tests.helpers import ROOT
from tttac.experiments.arms import read_arm, split_arms
from tttac.experiments.compare import ComparisonPlan, compare
from tttac.experiments.figures import plot
from tttac.experiments.standings import report
from tttac.game.board import CLASSIC
from tttac.support.errors import UserError

ARMS, PLAN = ["a2c", "a2c gamma=0.5"], {"seeds": 2, "games": 15_000}


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(2) as executor:
        yield executor


@pytest.fixture(scope="module")
def result(threads):
    return compare(ARMS, **PLAN, executor=threads)


def test_curves_are_arrays_of_what_each_seed_learned(result):
    by_seed, curve = result.by_seed("a2c"), result.curves["a2c"]
    assert by_seed.shape == (2, len(curve.spent))
    assert curve.spent[[0, -1]].tolist() == [0, 15_000]
    assert curve.low[-1] == by_seed[:, -1].min() > curve.high[0]
    assert not np.array_equal(*by_seed)


def test_a_dask_cluster_gives_the_same_results(result):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        with pytest.raises(UserError, match="get_executor"):
            compare(ARMS, executor=client)
        remote = compare(ARMS, **PLAN, executor=client.get_executor())
    assert all(np.array_equal(remote.by_seed(arm), result.by_seed(arm)) for arm in ARMS)


def test_a_failure_keeps_the_finished_trials(result, monkeypatch):
    def fails_last(settings, _stop):
        if settings.seed == 2:
            raise UserError("out of memory")
        return result.trials[0].history

    monkeypatch.setattr("tttac.experiments.compare.run_trial", fails_last)
    with ThreadPoolExecutor(1) as one, pytest.raises(UserError, match="out of memory") as raised:
        compare(["a2c"], seeds=3, games=1, executor=one)
    assert len(raised.value.finished.trials) == 2


@pytest.mark.parametrize(
    "call",
    [
        {"arms": "a2c"},
        {"arms": [3]},
        {"arms": ["a2c", "A2C"]},
        {"arms": ["a2c seed=1"]},
        {"arms": ["a2c"], "seeds": 0},
        {"arms": ["a2c"], "seed": 2**63 - 1},
        {"arms": ["a2c"], "games": 1, "seconds": 1},
        {"arms": ["a2c"], "show": "luck"},
        {"arms": ["a2c"], "experiment": "td"},
        {"experiment": "none"},
    ],
)
def test_mistakes_are_refused_before_any_work(call):
    with pytest.raises(UserError):
        compare(**call)


def test_arms_as_people_type_them(young):
    assert read_arm(" PPO, Epochs = 4 ", CLASSIC).label == "ppo epochs=4"
    young.save("My Rival")
    first, second = split_arms("opponent = 'My Rival' ;; a2c code=\"a;b.py\";")
    label, settings, _ = read_arm(first, CLASSIC)
    assert (label, settings.opponent) == ('a2c opponent="My Rival"', "My Rival")
    assert second.strip() == 'a2c code="a;b.py"'


LOSS = """
def loss(batch, settings):
    delta = batch.reward + settings.gamma * batch.next_value - batch.value
    return ({sign} * batch.log_prob * delta.detach() + delta**2).mean()
"""


def test_arms_with_code_of_ones_own():
    Path("My Loss, v2.py").write_text(LOSS.format(sign=-1))
    exec(LOSS.format(sign=+1), wrong := {})
    result = compare(['a2c CODE = "My Loss, v2.py"', {"loss": wrong["loss"]}], seeds=1, games=4000)
    assert result.arms == ('a2c code="My Loss, v2.py"', "a2c loss=loss")
    right, backwards = (result.figures()[arm][0] for arm in result.arms)
    assert right > 70 > backwards
    assert {row["arm"] for row in csv.DictReader(result.to_csv().splitlines())} == set(result.arms)


def test_an_experiment_finds_what_its_run_shows(threads):
    found = compare(experiment="q-critic", seeds=3, games=3000, executor=threads).summary()
    assert found["finding"].startswith("Gradient variance: higher with a2c")
    with_v, with_q = (arm["figures"]["gradient_variance"] for arm in found["arms"])
    assert min(with_v) > max(with_q) > 0


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_a_figure_is_written_once_in_the_format_of_its_name(young, name, start):
    plot(young, name, show="strength", title=r"costs $\oops$")
    assert Path(name).read_bytes().startswith(start)
    with pytest.raises(UserError, match="already exists"):
        plot(young, name)


def test_figures_draw_the_measured_values(young, result):
    (line, *_) = plot([young, "hard"], show="critic error").axes[0].lines
    assert np.array_equal(line.get_ydata(), young.checkpoint.history.column("critic_error"))
    legend = plot([tttac.load("hard", "9x9:5"), tttac.load("hard", "6x7:4")]).axes[0].get_legend()
    assert len({text.get_text() for text in legend.get_texts()}) == 2
    figure = plot(result)
    assert np.array_equal(figure.axes[0].lines[1].get_ydata(), result.curves[ARMS[1]].median)
    assert result.finding[:30] in figure.get_supxlabel()


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        ("hard", {"out": "a.jpg"}, "must end in"),
        ("hard", {"out": "missing/a.png"}, "folder"),
        ("random", {}, "no training history"),
        (3, {}, "cannot plot"),
        ("hard", {"title": 3}, "title must be"),
        ("hard", {"overwrite": "no"}, "overwrite must be"),
        ([], {}, "1 to 8"),
        ("hard", {"show": "staleness"}, "not measured"),
    ],
)
def test_what_cannot_be_plotted_is_refused(subject, options, message):
    with pytest.raises(UserError, match=message):
        plot(subject, **options)


def test_the_report_the_json_and_the_caption_name_every_setting_that_differs(threads):
    result = compare(["a2c batch=64", "ppo batch=64"], seeds=1, games=1, executor=threads)
    assert result.summary()["differences"] == {
        "method": ["a2c", "ppo"],
        "clip": ["-", "0.2"],
        "epochs": ["-", "3"],
        "rate": [ANY, ANY],
        "schedule": [ANY, ANY],
    }
    sentence = result.differences_in_words
    assert all(f" {name} (" in sentence for name in result.differences)
    assert "clip (not used, 0.2)" in sentence
    for text in (report(result, 80), repr(result), plot(result).get_supxlabel()):
        assert sentence in " ".join(text.split())


@pytest.mark.parametrize("method", ["a2c", "ppo"])
@pytest.mark.parametrize(("board", "games"), [("3x3", 6000), ("9x9", 1)])
def test_an_unchanged_copy_of_a_method_is_the_same_arm(method, board, games):
    shutil.copy(ROOT / "tttac" / "learning" / "methods" / f"{method}.py", "mine.py")
    with ThreadPoolExecutor(1) as one_thread:  # Threads would share torch's global seed.
        arms = [method, f"{method} code=mine.py"]
        result = compare(arms, board=board, seeds=1, games=games, executor=one_thread)
    assert result.differences == {}
    assert "The arms have the same settings." in repr(result)
    built_in, copy = (trial.history.columns() for trial in result.trials)
    assert built_in.keys() == copy.keys() >= {"loss", "entropy"}
    for column in built_in.keys() - {"seconds"}:
        assert np.array_equal(built_in[column], copy[column], equal_nan=True), column


def test_a_comparison_prints_a_few_lines(result):
    lines = repr(result).splitlines()
    assert lines[0] == "Comparison of a2c, a2c gamma=0.5"
    assert len(lines) < 12
    assert result.finding[:30] in repr(result)
    assert "no trial" in repr(ComparisonPlan.plan(ARMS).before_start())
