import csv
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tttac
from tests.helpers import same_weights
from tttac.experiments.catalogue import EXPERIMENTS
from tttac.experiments.compare import ComparisonPlan
from tttac.learning.settings import SPECS
from tttac.support.errors import UserError


def test_one_position_or_many(young):
    one, many = young.analyze("xo-/-x-/---"), young.analyze(["X../.../...", "XO..X...."])
    assert (one.position, one.move) == ("XO./.X./...", np.argmax(one.policy))
    assert many[1].policy == pytest.approx(one.policy, abs=1e-6)
    assert young.analyze([]) == []


def test_an_agent_plays_only_the_boards_that_it_can(young):
    with pytest.raises(UserError, match="plays 3x3, not 4x4"):
        young.analyze("..../..../..../....")
    tttac.train("four", board="5x5:4", games=1)
    assert len(tttac.load("four").analyze("/".join(["." * 7] * 6)).policy) == 42
    with pytest.raises(UserError, match="k = 4, not 9x9:5"):
        tttac.load("four", "9x9")
    with pytest.raises(UserError, match="minimax solves"):
        tttac.load("minimax", "5x5")


def test_a_students_function_is_judged_exactly():
    hard = tttac.load("hard")
    assert tttac.judge(lambda text: hard.analyze(text).policy)["optimal"] == 4520
    assert tttac.judge(lambda _: [1] * 9)["sampled_return_vs_random_as_x"] == pytest.approx(
        0.2968, abs=1e-4
    )
    with pytest.raises(UserError, match="must return 9 probabilities"):
        tttac.judge(lambda _: [1, 2])


def test_a_callback_sees_each_measurement_and_can_stop():
    seen = []
    trained = tttac.train(callback=lambda row: seen.append(row) or row["updates"] < 5)
    assert trained.updates == 5
    assert trained.history["optimal"].tolist() == [row["optimal"] for row in seen]


def test_stop_rules():
    trained = tttac.train(games=10_000)
    assert trained.history["games"][-2] < 10_000 <= trained.games
    perfect = tttac.train(until="perfect")
    assert perfect.agent.checkpoint.history.milestones["perfect"].updates == perfect.updates
    assert tttac.train(schedule=perfect.updates - 1, rate_decay=1, cooling=1).reached != "perfect"
    assert tttac.train(seconds=0.01).train_seconds >= 0.01
    with pytest.raises(UserError, match="cannot be judged exactly"):
        tttac.train(board="5x5", until="perfect")


def test_resuming_continues_and_applies_a_change():
    tttac.train("run", games=8000)
    resumed = tttac.train("run", games=16_000, resume=True).agent.checkpoint
    assert same_weights(resumed.weights, tttac.train(games=16_000).agent.checkpoint.weights)
    tttac.train("run", games=20_000, resume=True, gamma=0.5)
    assert tttac.load("run").player.gamma == 0.5


def test_a_diverged_run_is_saved_with_its_last_good_weights():
    with pytest.raises(UserError, match="diverged"):
        tttac.train("wild", rate=10)
    assert np.isfinite(tttac.load("wild").analyze(".........").value)


def test_4x4_becomes_unbeatable():
    assert tttac.train(board="4x4", until="unbeatable").reached == "unbeatable"


def test_a3c_runs_from_a_script_without_a_main_guard():
    Path("plain.py").write_text(
        "import tttac\nprint(tttac.train(method='a3c', workers=1, games=1).updates)"
    )
    assert (
        subprocess.run(
            [sys.executable, "plain.py"], capture_output=True, text=True, check=True
        ).stdout
        == "1\n"
    )


def test_a_csv_log_is_appended_to_on_resuming_and_never_clobbered():
    tttac.train("run", games=5000, log="run.csv")
    trained = tttac.train("run", games=10_000, log="run.csv", resume=True)
    rows = list(csv.DictReader(Path("run.csv").read_text().splitlines()))
    assert [int(row["optimal"]) for row in rows] == trained.history["optimal"].tolist()
    with pytest.raises(UserError, match="exists"):
        tttac.train("other", log="run.csv")


def test_tensorboard_reads_its_log_back():
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    trained = tttac.train(games=5000, log="tensorboard:events")
    events = EventAccumulator("events").Reload().Scalars("optimal")
    assert [event.value for event in events] == trained.history["optimal"].tolist()


def test_wandb_reads_its_log_back(monkeypatch, tmp_path):
    for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR"):
        monkeypatch.setenv(f"WANDB_{name}", str(tmp_path))
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    import wandb
    from wandb.proto.wandb_internal_pb2 import Record

    trained = tttac.train(games=5000, log="wandb")
    wandb.teardown()
    data, at, logged = next(tmp_path.glob("wandb/*/*.wandb")).read_bytes(), 7, []
    while at < len(data):  # a 7-byte header, then records in LevelDB's log format
        size = int.from_bytes(data[at + 4 : at + 6], "little")
        items = Record.FromString(data[at + 7 : at + 7 + size]).history.item
        logged += [json.loads(x.value_json) for x in items if "optimal" in (x.key, *x.nested_key)]
        at += 7 + size
    assert logged == trained.history["optimal"].tolist()


@pytest.mark.parametrize("extra", ["tensorboard", "wandb"])
def test_a_missing_extra_names_its_install_command(extra, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(UserError, match=f"pip install {extra}"):
        tttac.train(log=extra)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_arms_of_an_experiment_share_their_aids(name):
    arms = ComparisonPlan.plan(EXPERIMENTS[name].arms).arms.values()
    aids = [setting for setting, spec in SPECS.items() if spec.help.startswith("Aid")]
    assert len({tuple(getattr(arm, aid) for aid in [*aids, "batch", "width"]) for arm in arms}) == 1


def test_results_print_a_few_readable_lines(young):
    text = repr(tttac.train(games=1))
    assert text.startswith("Trained unsaved: ")
    assert "a2c on 3x3, seed 0, on cpu" in text
    assert "critic_error" in text
    assert len(text.splitlines()) < 12

    analysis = young.analyze("XO./.X./...")
    position, policy, move, value = analysis
    heading, *grid = repr(analysis).splitlines()
    assert (
        heading == f"Analysis of {position}: O to move, likeliest move {move}, value {value:+.2f}"
    )
    assert grid[0].split() == ["X", "O", f"{policy[2]:.0%}"]
    assert len(grid) == 3
