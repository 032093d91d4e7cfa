"""A run can be repeated, and goes on against the opponent that it began with."""

import pytest
from typer.testing import CliRunner

import tttac
from tests.helpers import same_weights
from tttac.cli.main import app
from tttac.learning.learner import Learner
from tttac.storage import store
from tttac.training import saving, session
from tttac.training.measurements import Measurement
from tttac.training.run import Run


@pytest.fixture(autouse=True)
def no_matches(monkeypatch):
    """These tests are about weights, and measuring by matches would take most of their time."""
    monkeypatch.setattr(Measurement, "figures", lambda *_, **__: {})


def weights(trained):
    return trained.agent.checkpoint.weights


@pytest.mark.parametrize("settings", [{"batch": 500}, {"board": "4x5:4", "batch": 40}], ids=str)
def test_like_repeats_a_run_with_its_changes(settings):
    games = settings["batch"]
    tttac.train("old", games=games, seed=5, **settings)
    tttac.train("old", resume=True, games=2 * games, gamma=0.6, rate=0.01)
    old = tttac.train("old", resume=True, games=3 * games, gamma=0.8, rollout=3)
    assert [x.name for x in old.agent.checkpoint.changes] == ["gamma", "rate", "gamma", "rollout"]

    new = tttac.train("new", like="old")
    assert same_weights(weights(new), weights(old))
    assert new.agent.checkpoint.settings == old.agent.checkpoint.settings

    tttac.train("halted", like="old", games=1)
    assert same_weights(weights(tttac.train("halted", resume=True, games=3 * games)), weights(old))
    assert same_weights(weights(tttac.train(like="new")), weights(old))


def test_the_command_says_whether_the_weights_came_out_the_same():
    tttac.train("old", games=9000)
    assert "bit for bit" in CliRunner().invoke(app, ["train", "new", "--like", "old"]).stderr
    with pytest.raises(tttac.UserError, match="gamma cannot be given too"):
        tttac.train("other", like="old", gamma=0.5)
    with pytest.raises(tttac.UserError, match="no run to repeat"):
        tttac.train("other", like="random")


def test_seconds_choose_a_schedule_that_repeats_the_run(monkeypatch):
    step = Run.step

    def taking_a_tenth_of_a_second(run):
        step(run)
        counters = run.counters._replace(seconds=run.counters.updates / 10)
        run._current = run._current._replace(counters=counters)

    monkeypatch.setattr(Run, "step", taking_a_tenth_of_a_second)
    small = {"board": "4x5:4", "batch": 4, "rollout": 2}
    timed = tttac.train(seconds=3, **small)
    assert timed.updates == timed.agent.checkpoint.settings.schedule == 30
    assert same_weights(weights(tttac.train(schedule=30, **small)), weights(timed))
    assert tttac.train(seconds=0.3, schedule=77, **small).agent.checkpoint.settings.schedule == 77


@pytest.mark.parametrize("settings", [{"batch": 500}, {"board": "4x5:4", "batch": 40}], ids=str)
def test_replacing_a_profile_does_not_change_whom_a_run_meets(settings):
    games = settings["batch"]
    tttac.train("rival", games=games, **settings)
    at_once = tttac.train(opponent="rival", games=4 * games, **settings)
    tttac.train("pupil", opponent="rival", games=games, **settings)
    tttac.train("rival", overwrite=True, seed=9, games=3 * games, **settings)
    tttac.train("pupil", resume=True, games=2 * games)
    store.delete(store.existing("rival"))
    assert same_weights(
        weights(tttac.train("pupil", resume=True, games=4 * games)), weights(at_once)
    )


def test_one_failed_save_does_not_end_a_run(monkeypatch):
    write, failures = saving.write_atomically, [tttac.UserError("cannot write: in use")]

    def once_in_use(*arguments):
        if failures:
            raise failures.pop()
        write(*arguments)

    monkeypatch.setattr(session, "SAVE_EVERY", -1)
    monkeypatch.setattr(saving, "write_atomically", once_in_use)
    trained = tttac.train("kept", games=8000)
    assert not failures
    assert tttac.load("kept").checkpoint.counters.updates == trained.updates > 1


@pytest.mark.parametrize("updates", [0, 2])
def test_an_error_says_that_the_run_is_kept_only_if_it_is(updates, monkeypatch):
    update = Learner.update

    def then_out_of_memory(learner, settings, done):
        if done == updates:
            raise MemoryError
        return update(learner, settings, done)

    monkeypatch.setattr(Learner, "update", then_out_of_memory)
    with pytest.raises(tttac.UserError, match="out of memory") as caught:
        tttac.train("big")
    assert ("is kept" in str(caught.value)) == bool(store.find("big")) == (updates > 0)


def test_a_resume_that_trains_nothing_changes_no_file():
    tttac.train("done", games=3000)
    before = store.existing("done").read_bytes()
    tttac.train("done", resume=True, games=1, gamma=0.5)
    assert store.existing("done").read_bytes() == before


@pytest.mark.parametrize(
    "mistake",
    [{"log": "tensorbord"}, {"opponent": "nobody"}, {"gamma": 2}, {"resume": True}],
    ids=str,
)
def test_a_refused_run_makes_no_file(mistake, tmp_path):
    with pytest.raises(tttac.UserError):
        tttac.train("never", **mistake)
    assert list(tmp_path.iterdir()) == []
