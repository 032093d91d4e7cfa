"""A user's code together with several epochs, another method, or settings that it never reads."""

import inspect
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import tttac
from tests.helpers import new_run, same_weights, stepped
from tttac.course.checks.loss.games import example_batch
from tttac.course.exercises import exercise_named
from tttac.learning import methods
from tttac.learning.guards import guarded_loss
from tttac.learning.settings import WHOLE
from tttac.support.errors import UserError
from tttac.training.choosing import choose_settings
from tttac.training.ignored import ignored_choices


def written(text):
    Path("mine.py").write_text(text, encoding="utf-8")
    return "mine.py"


@pytest.mark.parametrize("aids", ["on", "off"])
def test_a_change_in_place_does_not_reach_the_next_epoch(aids):
    def clipped(batch, advantage, log_ratio):
        actor_loss = -advantage * log_ratio.exp().clamp(max=1.2)
        return (actor_loss + (batch.returns - batch.value).square()).mean()

    def plain(batch, settings):
        return clipped(batch, batch.target - batch.old_value, batch.log_prob - batch.old_log_prob)

    def in_place(batch, settings):
        batch.target -= batch.old_value
        batch.old_log_prob -= batch.log_prob
        return clipped(batch, batch.target, -batch.old_log_prob)

    runs = [new_run(loss=loss, method="ppo", batch=64, aids=aids) for loss in (plain, in_place)]
    first, second = (stepped(run, 2).weights() for run in runs)
    assert same_weights(first, second)


@pytest.mark.parametrize("board", ["3x3", "9x9"])
@pytest.mark.parametrize("method", ["a3c", "ppo"])
def test_a_copy_of_a2c_takes_the_settings_of_the_method_that_is_named(method, board):
    given = {"method": method, "board": board}
    copy = choose_settings(given | {"code": written(inspect.getsource(methods.a2c))})
    assert replace(copy, code=None) == choose_settings(given)


def test_a_copy_of_a_method_can_be_compared_with_a_plain_loss():
    other = choose_settings({"loss": lambda batch, settings: batch.log_prob.mean()})
    file = written(inspect.getsource(methods.a2c))
    assert choose_settings({"code": file}, compared_with=[other]).rollout == WHOLE


def test_a_copy_of_reinforce_keeps_whole_games_under_another_method():
    file = written(inspect.getsource(methods.reinforce))
    assert choose_settings({"code": file, "method": "a3c"}).whole_games


@pytest.mark.parametrize(
    ("given", "flags"),
    [
        ({"critic_rate": 0.1, "optimiser": "sgd"}, ["optimiser", "critic-rate"]),
        ({"rate": 0.01, "gamma": 0.8, "seat": "o"}, []),
    ],
)
def test_a_setting_that_a_loop_never_reads_is_reported(given, flags):
    file = written(exercise_named("loop").reference)
    notes = ignored_choices(choose_settings({"code": file} | given))
    assert [note.partition(" has no effect")[0] for note in notes] == flags


def test_a_model_under_a_q_method_is_told_what_its_critic_needs():
    file = written(exercise_named("network").reference)
    with pytest.raises(UserError, match=r"a Q method needs a critic with board\.cells outputs"):
        tttac.train(code=file, method="q-critic", games=1)


def test_a_new_setting_of_a_copy_keeps_its_default_under_another_method():
    source = inspect.getsource(methods.ppo).replace('"clip": Spec', '"limit": Spec')
    assert choose_settings({"code": written(source), "method": "a3c"}).limit == 0.2


def test_an_error_names_the_file_after_it_was_sent_to_another_process():
    file = written("def loss(batch, settings):\n    return 1 / 0\n")
    settings = pickle.loads(pickle.dumps(choose_settings({"code": file})))
    batch = example_batch(settings, scale=1.0)
    with pytest.raises(UserError, match=r"mine\.py, line 2: ZeroDivisionError"):
        guarded_loss(settings.code)(batch, settings)
