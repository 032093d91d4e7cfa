"""A user's copy of a method, their own functions, and settings that their code would ignore."""

import inspect
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import tttac
from tests.helpers import new_run, run_from, same_weights, stepped
from tttac.learning import methods, policy, returns, seeding
from tttac.learning.code import FUNCTIONS
from tttac.storage import store
from tttac.storage.format import read
from tttac.support.errors import UserError
from tttac.training.choosing import choose_settings
from tttac.training.ignored import ignored_choices


def written(text):
    Path("mine.py").write_text(text, encoding="utf-8")
    return "mine.py"


def source_of(method):
    return inspect.getsource(getattr(methods, method.replace("-", "_")))


def weights_after(updates, **given):
    return stepped(new_run(**given), updates).weights()


@pytest.mark.parametrize("board", ["3x3", "4x4", "7x8:5", "9x9"])
@pytest.mark.parametrize("method", methods.METHODS)
def test_a_copy_of_a_method_is_that_method(method, board):
    if method == "textbook" and board != "3x3":
        return
    file = written(source_of(method).replace(f'name="{method}"', 'name="mine"'))
    original = choose_settings({"method": method, "board": board})
    assert replace(choose_settings({"code": file, "board": board}), code=None) == original
    if method != "a3c" and board in ("3x3", "7x8:5"):
        small = {"board": board} if board == "3x3" else {"board": board, "batch": 2}
        copy = weights_after(2, code=file, **small)
        assert same_weights(copy, weights_after(2, method=method, **small))


def test_an_edited_copy_brings_its_own_settings_and_defaults():
    edited = (
        source_of("ppo").replace("default=0.2", "default=0.01").replace("default=3", "default=5")
    )
    copy = weights_after(2, code=written(edited.replace('name="ppo"', 'name="mine"')))
    assert same_weights(copy, weights_after(2, method="ppo", clip=0.01, epochs=5))
    assert not same_weights(copy, weights_after(2, method="ppo", epochs=5))
    with pytest.raises(UserError, match=r"mine\.py, in METHOD: epochs '500'"):
        choose_settings({"code": written(edited.replace("default=5", "default=500"))})


def test_a_copy_may_declare_a_new_setting_which_a_profile_keeps():
    file = written(
        source_of("ppo")
        .replace('"clip"', '"limit"')
        .replace(".clip,", ".limit,")
        .replace(".clip)", ".limit)")
    )
    half = stepped(new_run(code=file, limit=0.05), 1).checkpoint()
    stored = read(store.save("half", half))
    assert stored.settings.limit == 0.05
    resumed = stepped(run_from(stored.with_code(file)), 1)
    assert same_weights(resumed.weights(), weights_after(2, method="ppo", clip=0.05))


def built_in(name):
    return getattr(returns, name, None) or getattr(policy, name)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_run_uses_each_function_that_it_is_given(name):
    def changed(*arguments):
        first = arguments[0]
        return built_in(name)(first * 0.5 if name != "epsilon_greedy" else -first, *arguments[1:])

    own = new_run(**{name: lambda *arguments: built_in(name)(*arguments)}, aids="off", batch=16)
    assert ignored_choices(own.settings) == []
    without = run_from(replace(own.checkpoint(), settings=replace(own.settings, code=None)))
    weights = stepped(own, 6).weights()
    assert same_weights(weights, stepped(without, 6).weights())
    assert not same_weights(weights, weights_after(6, **{name: changed}, aids="off", batch=16))


@pytest.mark.parametrize("name", ["td_error", "discounted_returns"])
def test_gae_is_built_from_the_users_functions(name):
    def halved(*arguments):
        return 0.5 * built_in(name)(*arguments)

    given = {"method": "a2c", "lam": 0.9, "batch": 16}
    assert not same_weights(weights_after(2, **{name: halved}, **given), weights_after(2, **given))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "def gae(rewards): ...",
            r"line 1: the arguments must be those of def gae\(rewards, values",
        ),
        ("def td_error(r, v, n, d, g): return r.mean()", "td_error must return a tensor of shape"),
        ("def td_error(r, v, n, d, g): return r / 0", "td_error returned NaN"),
        ("def action_distribution(logits, legal): return logits", "must return a Categorical"),
        (
            "import torch\ndef action_distribution(x, legal):\n"
            "    return torch.distributions.Categorical(logits=x)",
            "line 2: action_distribution gives some probability to a cell that is taken",
        ),
        ("import torch\nclass Net(torch.nn.Module): ...", "rename the class Net to Model"),
    ],
)
def test_a_fault_in_a_function_is_named(text, words):
    with pytest.raises(UserError, match=words):
        stepped(new_run(code=written(text), batch=8), 2)


LOSS = """
def loss(batch, settings):
    return -(batch.log_prob * {}).mean()
"""


def test_a_helper_with_the_name_of_a_function_stays_a_helper():
    helpers = "def gae(batch): return batch.returns\ndef train(): ...\n"
    assert choose_settings({"code": written(helpers + LOSS.format("gae(batch)"))}).code.parts == (
        "loss",
    )


@pytest.mark.parametrize(
    ("weight", "given", "ignored"),
    [
        ("batch.returns", {"steps": 3}, "steps has no effect"),
        ("batch.returns", {"lam": 0.5}, "lambda has no effect"),
        ("(batch.returns + batch.entropy)", {"entropy": 0.1}, "never reads settings.entropy"),
        ("batch.returns", {"method": "ppo", "clip": 0.1}, "clip has no effect"),
        ("batch.returns", {"method": "reinforce", "returns": "whole"}, "returns has no effect"),
        ("batch.target", {"steps": 3}, None),
        ("batch.advantage(batch.reward, settings)", {"lam": 0.5}, None),
        ("batch.sum_ahead(batch.reward, settings.lam)", {"lam": 0.5}, None),
        ("batch.returns * settings.entropy", {"entropy": 0.1, "cooling": 0.5}, None),
    ],
)
def test_a_setting_that_the_loss_never_reads_is_reported(weight, given, ignored):
    notes = ignored_choices(choose_settings({"code": written(LOSS.format(weight))} | given))
    assert [ignored in note for note in notes] == ([True] if ignored else [])


def test_parts_that_a_run_never_uses_are_reported():
    network = "import torch\nclass Net(torch.nn.Module): ...\n"
    [note] = ignored_choices(choose_settings({"code": written(network + LOSS.format(1))}))
    assert "Net is not trained" in note
    [note] = ignored_choices(choose_settings({"gae": lambda *_: None, "lam": "off"}))
    assert "never calls gae" in note


class TwoHeads(nn.Module):
    def __init__(self, board):
        super().__init__()
        self.body = nn.Linear(board.cells, 8)
        self.critical_policy = nn.Linear(8, board.cells)
        self.v = nn.Linear(8, 1)

    def forward(self, boards):
        hidden = self.body(boards.flatten(1))
        return self.critical_policy(hidden), self.v(hidden).squeeze(-1)


class OneHead(nn.Linear):
    def __init__(self, board):
        super().__init__(board.cells, board.cells + 1)

    def forward(self, boards):
        outputs = super().forward(boards.flatten(1))
        return outputs[:, 1:], outputs[:, 0]


def test_the_critic_rate_finds_the_critics_layers_whatever_their_names():
    run = new_run(model=TwoHeads, rate=0.001, critic_rate=0.01, batch=16)
    before = run.weights()
    after = stepped(run, 1).weights()
    steps = {name: np.abs(after[name] - before[name]).max() for name in after if "bias" in name}
    expected = {"body.bias": 0.001, "critical_policy.bias": 0.001, "v.bias": 0.01}
    assert steps == pytest.approx(expected, rel=0.01)
    with pytest.raises(UserError, match="only the critic uses"):
        new_run(model=OneHead, critic_rate=0.01)


@pytest.mark.parametrize("given", [{}, {"method": "ppo"}, {"board": "5x5:4", "batch": 4}], ids=str)
def test_an_interrupted_update_leaves_no_trace(given, monkeypatch):
    run = stepped(new_run(**given), 6)  # The next update measures the preconditioner again.
    step = run.learner.optimiser.step

    def step_and_interrupt():
        step()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run.learner.optimiser, "step", step_and_interrupt)
        run.step()
    resumed = run_from(run.checkpoint())
    expected = weights_after(9, **given)
    assert same_weights(stepped(run, 3).weights(), expected)
    assert same_weights(stepped(resumed, 3).weights(), expected)


def test_a_stuck_loss_blocks_no_other_network(monkeypatch):
    is_stuck = threading.Event()
    release = threading.Event()

    def stuck(batch, settings):
        is_stuck.set()
        release.wait()
        return batch.value.mean()

    expected = weights_after(1, model=TwoHeads, batch=4)
    thread = threading.Thread(target=new_run(loss=stuck, batch=4).step)
    thread.start()
    try:
        is_stuck.wait()
        monkeypatch.setattr(seeding, "_STUCK_AFTER_SECONDS", float("inf"))
        state = torch.get_rng_state()
        stepped(new_run(board="5x5:4", batch=2), 1)
        assert torch.equal(state, torch.get_rng_state())
        monkeypatch.setattr(seeding, "_STUCK_AFTER_SECONDS", 0)
        assert same_weights(weights_after(1, model=TwoHeads, batch=4), expected)
    finally:
        release.set()
        thread.join()


@pytest.mark.parametrize(("usual", "ours"), [("learning_rate", "rate"), ("ent-coef", "entropy")])
def test_a_usual_name_is_answered_with_ours(usual, ours):
    with pytest.raises(UserError, match=f"in tttac it is called {ours}$"):
        tttac.train(**{usual: 0.1})


def test_a_loss_with_a_ratio_gets_several_epochs():
    file = written(LOSS.format("(batch.log_prob - batch.old_log_prob)"))
    assert choose_settings({"code": file}).epochs == 3
    assert choose_settings({"code": file, "method": "a2c"}).epochs == 1


def test_a_function_that_the_file_calls_itself_is_not_reported():
    file = written(
        inspect.getsource(returns).split("def n_step")[0] + inspect.getsource(returns.gae)
    )
    assert ignored_choices(choose_settings({"code": file})) == []


def test_a_copy_that_reads_the_returns_plays_whole_games():
    file = written(source_of("a2c").replace("batch.target", "batch.returns"))
    assert choose_settings({"code": file}).whole_games
