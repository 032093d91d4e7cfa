"""A run replaces a profile and its logs only when it ends, or is stopped on purpose."""

from pathlib import Path

import pytest

import tttac
from tttac.learning.methods import a2c
from tttac.support.errors import UserError

LOGS = ["k.csv", "tensorboard"]


def loss_that_raises(error, at_update=4):
    calls = []

    def loss(batch, settings):
        calls.append(None)
        if len(calls) == at_update:
            raise error
        return a2c.loss(batch, settings)

    return loss


def contents():
    files = [path for path in Path().rglob("*") if path.is_file() and path.suffix != ".lock"]
    return {path: path.read_bytes() for path in files}


def stored(name):
    return tttac.load(name).checkpoint


@pytest.fixture
def old_files():
    tttac.train("mine", games=1, log=LOGS, seed=1)
    return contents()


def test_a_broken_run_leaves_the_old_files_and_says_where_its_own_are(old_files):
    loss = loss_that_raises(ValueError("oops"))
    with pytest.raises(UserError, match=r"oops.*update 3.*'mine-new'.*k-new\.csv.*mine-new"):
        tttac.train("mine", overwrite=True, loss=loss, log=LOGS)
    assert old_files.items() <= contents().items()
    assert stored("mine-new").counters.updates == 3

    logs = ["k-new.csv", "tensorboard"]
    games = stored("mine-new").counters.games + 1
    assert tttac.train("mine-new", resume=True, loss=loss, log=logs, games=games).updates == 4


def test_both_runs_are_on_disk_while_the_new_one_trains(old_files, monkeypatch):
    monkeypatch.setattr("tttac.training.session.SAVE_EVERY", 0)
    seen = []

    def look(row):
        if row["updates"] < 3:
            return True
        seen.append((old_files.items() <= contents().items(), stored("mine-new").settings.seed))
        return False

    tttac.train("mine", overwrite=True, log=LOGS, seed=2, callback=look)
    assert seen == [(True, 2)]
    assert stored("mine").settings.seed == 2
    assert not set(old_files.values()) & set(contents().values())
    assert len(contents()) == len(old_files)
    assert not Path("runs/mine-new").exists()


def test_ctrl_c_replaces_the_old_run(old_files):
    def press_ctrl_c(row):
        if row["updates"] == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tttac.train("mine", overwrite=True, log=LOGS, callback=press_ctrl_c)
    assert stored("mine").counters.updates == 3
    assert len(contents()) == len(old_files)


def test_ctrl_c_in_code_that_is_stuck_keeps_both_runs(old_files, monkeypatch):
    monkeypatch.setattr("tttac.training.train.GRACE_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt, match="mine-new"):
        tttac.train("mine", overwrite=True, loss=loss_that_raises(KeyboardInterrupt))
    assert old_files.items() <= contents().items()
    assert stored("mine-new").counters.updates == 3


@pytest.mark.parametrize(("name", "prefix"), [("mine", "mine"), ("m" * 40, "m" * 32)])
def test_the_new_work_never_replaces_anything_else(young, name, prefix):
    young.save(name)
    young.save(f"{prefix}-NEW")
    Path("k.csv").write_text("old")
    Path("k-new.csv").write_text("grades")
    before = contents()
    with pytest.raises(UserError, match=rf"'{prefix}-new-2'.*k-new-2\.csv"):
        tttac.train(name, overwrite=True, loss=loss_that_raises(ValueError), log="k.csv")
    assert before.items() <= contents().items()
