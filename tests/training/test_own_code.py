"""Training with a user's own loss or Model, from the outside."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import tttac
from tests.helpers import same_weights
from tttac.cli.main import app

LOSS = """\
def loss(batch, settings):
    delta = batch.reward + settings.gamma * batch.next_value - batch.value
    return (-batch.log_prob * delta.detach() + delta**2 - 0.1 * batch.entropy).mean()
"""
MODEL = """\
import torch
from torch import nn
class Model(nn.Module):
    def __init__(self, board):
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(),
            nn.Linear(8 * board.cells, 64), nn.LayerNorm(64), nn.ReLU(), nn.Dropout(0.05),
        )
        self.actor, self.critic = nn.Linear(64, board.cells), nn.Linear(64, 1)
    def forward(self, boards):
        hidden = self.trunk(boards[:, None])
        return self.actor(hidden), self.critic(hidden).squeeze(-1)
"""
CODE = {"loss": LOSS, "model": MODEL, "both": MODEL + LOSS}
SMALL = {"batch": 16, "device": "cpu"}
WAYS = {
    "table": {"batch": 64},
    "plain": {"batch": 16, "aids": "off"},
    "larger": {"batch": 8, "board": "5x5:4"},
}


def written(text, name="mine.py"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def stored(name, home):
    from tttac.storage.format import read

    return read(home / "profiles" / f"{name}.safetensors")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", CODE)
def test_resuming_needs_the_file_and_then_changes_nothing(kind, way, home):
    file, settings = written(CODE[kind]), WAYS[way] | {"device": "cpu"}
    first = tttac.train("parts", code=file, games=settings["batch"], **settings)
    with pytest.raises(tttac.UserError, match=r"mine\.py.*--code"):
        tttac.train("parts", resume=True)
    games = first.games + 2 * settings["batch"]
    torch.rand(1)  # dropout must not depend on what else has drawn numbers
    tttac.train("parts", resume=True, code=file, games=games, device="cpu")
    whole = tttac.train("whole", code=file, games=games, **settings)
    assert whole.updates > first.updates
    assert same_weights(stored("parts", home).weights, stored("whole", home).weights)


def test_functions_learn_what_their_file_does(home):
    exec(MODEL + LOSS, defined := {})
    tttac.train("passed", loss=defined["loss"], model=defined["Model"], games=64, **SMALL)
    tttac.train("named", code=written(MODEL + LOSS), games=64, **SMALL)
    assert same_weights(stored("passed", home).weights, stored("named", home).weights)


def test_the_command_line_trains_and_a_saved_agent_needs_no_file():
    file = written(MODEL + LOSS + "print('loaded')\n")
    done = CliRunner().invoke(app, ["train", "mine", "--code", file, "--games", "500", "--json"])
    assert json.loads(done.stdout)["games"] >= 500
    before = tttac.load(f"mine@{file}").evaluate()
    Path(file).unlink()
    assert tttac.load("mine").evaluate() == before


def test_a_model_for_a_larger_board_plays_when_its_file_is_named():
    file, position = written(MODEL), "X..../.O.../...../...../....."
    trained = tttac.train("mine", code=file, games=16, **WAYS["larger"]).agent
    with pytest.raises(tttac.UserError, match=r"mine\.py"):
        tttac.load("mine").analyze(position)
    policies = [agent.analyze(position).policy for agent in (trained, tttac.load(f"mine@{file}"))]
    assert np.allclose(*policies)


def test_a_changed_model_is_refused_and_the_profile_kept(home):
    tttac.train("mine", code=written(MODEL), games=16, **SMALL)
    before = stored("mine", home).weights
    for text, words in ((MODEL.replace("64", "32"), "do not fit"), (LOSS, "its own Model")):
        with pytest.raises(tttac.UserError, match=words):
            tttac.train("mine", resume=True, code=written(text), games=64)
    assert same_weights(stored("mine", home).weights, before)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (MODEL, {"method": "ppo"}),
        (MODEL, {"method": "reinforce"}),
        (MODEL + LOSS, {"method": "a3c", "workers": 1}),
        (LOSS, {"method": "ppo"}),
        (LOSS, {"opponent": "random"}),
    ],
    ids=["ppo model", "reinforce model", "a3c both", "ppo loss", "against random"],
)
def test_it_learns_under_other_methods(text, settings):
    optimal = tttac.train(code=written(text), games=6000, device="cpu", **settings).history[
        "optimal"
    ]
    assert optimal[-1] > optimal[0] + 0.05


def test_a_loss_may_change_its_batch_in_place():
    def loss(batch, settings):
        batch.reward += settings.gamma * batch.next_value
        return (batch.reward - batch.value).square().mean()

    counters = tttac.train(loss=loss, games=1500).agent.checkpoint.counters
    assert counters.wins + counters.losses < counters.games


def test_normalisation_and_dropout_become_unbeatable():
    assert tttac.train(code=written(MODEL), until="unbeatable", games=300_000).reached


SPOILED_LOSS = """\
import torch
calls = []
def loss(batch, settings):
    calls.append(1)
    if len(calls) > 3:
        {}
    return -(batch.log_prob * batch.returns).mean() + (batch.returns - batch.value).square().mean()
"""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1 / 0", r"mine\.py, line 6: ZeroDivisionError"),
        ("raise SystemExit(3)", r"mine\.py, line 6: it called exit"),
        ("return batch.value[:3] + batch.value", r"mine\.py, line 6: RuntimeError"),
        ("return batch.value", r"mine\.py, line 3: loss must return a scalar"),
        ("return None", "not None"),
        ("total = batch.value.mean().exp(); total.backward(); return total", "do not call back"),
        ("return batch.value.mean().item()", "not a float"),
        ("return batch.value.mean().detach()", "no gradient"),
        ("return batch.log_prob.log().mean()", "the loss is NaN"),
        ("return batch.value.square().mean() / 0", "the loss is infinite"),
        ("return (0 * batch.value).sqrt().mean()", r"mine\.py gave a NaN gradient"),
        ("grown = batch.value.exp(); grown += 1; return grown.mean()", r"mine\.py: its gradient"),
    ],
)
def test_a_fault_in_the_loss_is_named_and_good_weights_are_kept(line, words, home):
    with pytest.raises(tttac.UserError, match=words):
        tttac.train("spoiled", code=written(SPOILED_LOSS.format(line)), **SMALL)
    assert_kept_a_good_update(home, SPOILED_LOSS.format("pass"))


def assert_kept_a_good_update(home, sound_code):
    kept = stored("spoiled", home)
    assert kept.counters.updates > 0
    tttac.train("sound", code=written(sound_code), games=kept.counters.games, **SMALL)
    assert same_weights(kept.weights, stored("sound", home).weights)


SPOILED_MODEL = (
    MODEL.rpartition("        return")[0]
    + """\
        logits, values = self.actor(hidden), self.critic(hidden).squeeze(-1)
        if self.training and self.trunk[1].num_batches_tracked > 30:
            {}
        return logits, values
"""
)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("self.critic(boards)", r"mine\.py, line 15: RuntimeError"),
        ("return logits, values[:, None]", r"values must have the shape .*squeeze\(-1\)"),
        ("return logits.view(-1, 3, 3), values", r"logits must have the shape \(games, cells\)"),
        ("return logits", r"must return \(logits, values\)"),
        ("return logits * torch.nan, values", "logits that are NaN"),
        ("return logits.detach(), values.detach()", "no gradient"),
    ],
)
def test_a_fault_in_the_model_is_named_and_good_weights_are_kept(line, words, home):
    with pytest.raises(tttac.UserError, match=words):
        tttac.train("spoiled", code=written(SPOILED_MODEL.format(line)), **SMALL)
    assert_kept_a_good_update(home, SPOILED_MODEL.format("pass"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def loss(batch, settings)\n", r"mine\.py, line 1: SyntaxError"),
        ("import absent_module\n", r"mine\.py, line 1: ModuleNotFoundError"),
        ("def los(batch, settings): ...\n", "neither loss"),
        ("def loss(batch): ...\n", r"mine\.py, line 1: .*settings"),
        (MODEL.replace("self, board)", "self)"), r"line 4: .*__init__\(self, board\)"),
        (MODEL.replace("super().__init__()", "pass"), r"mine\.py, line 6"),
    ],
    ids=["syntax", "import", "misspelt", "one argument", "no board", "no super"],
)
def test_a_file_that_cannot_start_is_named_and_replaces_nothing(text, words, home):
    tttac.train("mine", games=16, **SMALL)
    before = stored("mine", home).weights
    with pytest.raises(tttac.UserError, match=words):
        tttac.train("mine", code=written(text), overwrite=True, **SMALL)
    assert same_weights(stored("mine", home).weights, before)


@pytest.mark.parametrize("board", ["3x3", "5x5:4"])
def test_a_file_runs_only_when_it_is_named(board, home):
    file = written(f"open('mark', 'w').close()\n{MODEL}{LOSS}")
    tttac.train("mine", code=Path(file).absolute(), board=board, games=8, batch=8)
    Path("mark").unlink()
    Path("hand-ins").mkdir()
    written(Path(file).read_text(), "hand-ins/mine.py")
    commands = [
        "profiles list",
        "profiles show mine",
        "profiles export mine hand-ins/mine.safetensors",
        "eval mine --against random --games 2",
        "eval hand-ins/mine.safetensors --against random --games 2",
        "analyze mine a1",
        "train mine --resume",
        "train again --like mine",
        "train pupil --opponent mine --games 8 --batch 8",
        "tournament hand-ins random lines --games 2",
    ]
    for command in commands:
        done = CliRunner().invoke(app, command.split())
        assert done.exit_code == 0 or isinstance(done.exception, tttac.UserError), done.output
        assert not Path("mark").exists(), command
    tttac.train("again", like="mine", code=file)
    assert Path("mark").exists()
    assert same_weights(stored("again", home).weights, stored("mine", home).weights)
