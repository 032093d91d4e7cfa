"""Logs hold one run, once, and a refused or idle command leaves them alone."""

import csv
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import MagicMock

import pytest

import tttac
from tttac.storage.history import History
from tttac.support.errors import UserError
from tttac.training.logs import Logs


def row(updates, pace=0.01):
    return {"updates": updates, "games": 8 * updates, "seconds": round(pace * updates, 6)}


@pytest.fixture
def log(young):
    """Logs `updates` as a run would that was saved after `saved`."""

    def logged(targets, updates, saved=(), pace=0.01, name="run", run_id="id", **how):
        start = replace(
            young.checkpoint,
            history=History(tuple(row(update, pace) for update in saved)),
            counters=young.checkpoint.counters._replace(updates=max(saved, default=0)),
        )
        with Logs(targets.split(), name, start, run_id=run_id, resume=bool(saved), **how) as logs:
            for update in updates:
                logs.write(row(update, pace))
            logs.finish()

    return logged


def updates_in(target):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    if target.endswith(".csv"):
        return [int(x["updates"]) for x in csv.DictReader(Path(target).read_text().splitlines())]
    return [event.step for event in EventAccumulator("runs/run").Reload().Scalars("games")]


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


BOTH = pytest.mark.parametrize("target", ["k.csv", "tensorboard"])


@BOTH
def test_rows_after_the_last_save_are_not_repeated(log, target):
    log(target, [0, 1, 2, 3, 4, 5])
    log(target, [3, 4, 6], saved=[0, 1, 3])  # the history has been thinned
    assert updates_in(target) == [0, 1, 2, 3, 4, 6]


@BOTH
def test_a_log_that_missed_part_of_the_run_catches_up(log, target):
    log(target, [3], saved=[0, 1, 2])
    log(target, [6], saved=[0, 1, 2, 3, 4, 5])
    assert updates_in(target) == list(range(7))


@BOTH
def test_another_run_is_refused_or_replaced_but_never_spliced(log, target):
    log(target, [0, 1, 2, 9])
    before = files()
    with pytest.raises(UserError, match="already exists"):
        log(target, [0, 1])
    with pytest.raises(UserError, match="log of another run"):
        log(target, [3], saved=[0, 1, 2], pace=0.011)
    assert files() == before
    log(target, [0, 1], overwrite=True)
    assert updates_in(target) == [0, 1]


def test_overwriting_spares_the_events_of_another_program(log):
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter("runs/run") as writer:
        writer.add_scalar("accuracy", 0.5, 1)
    before = files()
    log("tensorboard", [0, 1])
    log("tensorboard", [0, 2], overwrite=True)
    assert before.items() <= files().items()
    assert updates_in("tensorboard") == [0, 2]


@pytest.mark.parametrize(
    "content",
    [b"name,grade\nada,10\n", b"updates,games,seconds\n1,,x\n", b"\xff\xfe\x00", b"\n"],
)
def test_resuming_never_writes_to_a_foreign_file(log, content):
    Path("grades.csv").write_bytes(content)
    with pytest.raises(UserError, match="not a tttac log"):
        log("grades.csv", [2], saved=[0, 1])
    assert Path("grades.csv").read_bytes() == content


def test_a_log_with_older_columns_saved_by_a_spreadsheet_goes_on(log):
    text = "\ufeffupdates,games,seconds,kl\r\n0,0,0,\r\n1,8,0.01,0.5\r\n,,,\r\n2,1"
    Path("k.csv").write_bytes(text.encode())
    log("k.csv", [3], saved=[0, 2])
    rows = list(csv.DictReader(Path("k.csv").read_text().splitlines()))
    assert [(x["games"], x["kl"]) for x in rows] == [
        ("0", ""),
        ("8", "0.5"),
        ("16", ""),
        ("24", ""),
    ]


@pytest.mark.parametrize(
    "bad", ["tensorbord", "missing/a.csv", "~nobody-at-all/a.csv", "tensorboard:k.csv/x"]
)
def test_a_refused_or_idle_command_changes_no_file(log, bad):
    log("k.csv tensorboard", [0, 1])
    before = files()
    with pytest.raises(UserError):
        log(f"k.csv new.csv tensorboard {bad}", [0, 1, 2], overwrite=True)
    log("k.csv new.csv tensorboard tensorboard:new", [0], overwrite=True)
    log("k.csv new.csv tensorboard", [1], saved=[0, 1])
    assert files() == before


def test_one_file_named_twice_is_written_once(log):
    log("k.csv ./k.csv CSV:k.csv", [0, 1])
    assert updates_in("k.csv") == [0, 1]


@pytest.fixture
def wandb(monkeypatch):
    mock = MagicMock(Error=ConnectionError, run=None, __spec__=object())
    mock.init.return_value.step = 0
    monkeypatch.setitem(sys.modules, "wandb", mock)
    return mock


def test_wandb_resumes_its_own_run_and_no_other(log, wandb):
    log("wandb", [0, 1, 2, 3])
    wandb.init.return_value.step = 4
    log("wandb", [2, 3, 4], saved=[0, 1])
    steps = [call.kwargs["step"] for call in wandb.init.return_value.log.call_args_list]
    assert steps == [0, 1, 2, 3, 4]
    log("wandb", [2], saved=[0, 1], name="a copy")
    log("wandb", [0, 1], run_id="new", overwrite=True)
    first, resumed, *others = (call.kwargs["id"] for call in wandb.init.call_args_list)
    assert first == resumed
    assert len({first, *others}) == 3


def test_a_failed_wandb_login_is_found_before_anything_is_written(log, wandb):
    wandb.login.side_effect = ConnectionError("no key")
    with pytest.raises(UserError, match="wandb: no key"):
        log("k.csv wandb", [])
    assert not files()


def test_wandb_leaves_the_callers_run_alone(log, monkeypatch, tmp_path):
    for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR"):
        monkeypatch.setenv(f"WANDB_{name}", str(tmp_path))
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    import wandb

    try:
        mine = wandb.init()
        log("wandb", [0, 1, 2])
        assert (wandb.run, mine.step) == (mine, 0)
        mine.log({"still": "open"})
    finally:
        wandb.teardown()
    assert len(list(tmp_path.glob("wandb/*/*.wandb"))) >= 2


def test_training_resumed_from_an_earlier_save_logs_each_update_once(home):
    tttac.train("run", games=3000, log="k.csv")
    profile = home / "profiles" / "run.safetensors"
    last_save = profile.read_bytes()
    tttac.train("run", games=9000, log="k.csv", resume=True)
    profile.write_bytes(last_save)  # as after kill -9
    trained = tttac.train("run", games=12_000, log="k.csv", resume=True)
    assert updates_in("k.csv") == trained.history["updates"].tolist()
    before = files()
    tttac.train("run", overwrite=True, log="k.csv", callback=lambda _: False)
    with pytest.raises(UserError, match="tensorbord"):
        tttac.train("run", overwrite=True, log=["k.csv", "tensorbord"])
    assert files() == before
