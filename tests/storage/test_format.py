import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from typer.testing import CliRunner

import tttac
from tests.helpers import ROOT, same_weights
from tttac.agent.table import TablePlayer
from tttac.cli.main import app
from tttac.storage.format import VERSION, encode, read, read_agent, read_summary
from tttac.support.errors import UserError

FIXTURES = ROOT / "tests" / "fixtures"
GOOD, FILE = FIXTURES / "v1-dense.safetensors", Path("changed.safetensors")
IN_ONE_FOLDER = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200
)


def altered(change, source=GOOD):
    with safe_open(source, "numpy") as file:
        metadata, tensors = file.metadata(), load_file(source)
    change(metadata, tensors)
    save_file(tensors, FILE, metadata)
    return FILE


def with_setting(name, value):
    return lambda meta, _: meta.update(
        settings=json.dumps(json.loads(meta["settings"]) | {name: value})
    )


def assert_comes_back_whole(saved):
    FILE.write_bytes(encode(saved))
    loaded = read(FILE)
    assert (loaded.settings, loaded.counters, loaded.history) == (
        saved.settings,
        saved.counters,
        saved.history,
    )
    assert same_weights(loaded.weights | loaded.state, saved.weights | saved.state)


def test_a_run_comes_back_whole(young):
    assert_comes_back_whole(young.checkpoint)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.safetensors")), ids=lambda x: x.stem)
def test_every_stored_design_plays_as_it_did_and_trains_on(path):
    tttac.load(path).save("old")
    for agent in (tttac.load(path), tttac.load("old")):
        for then in json.loads(path.with_suffix(".json").read_text()):
            now = agent.analyze(then["position"])
            expected = pytest.approx([*then["policy"], then["value"]], abs=1e-5)
            assert [*now.policy, now.value] == expected
    saved = agent.checkpoint
    code = shutil.copy(path.with_suffix(".py.txt"), "mine.py") if saved.settings.code else None
    trained = tttac.train("old", resume=True, games=saved.counters.games + 1, code=code)
    resumed = trained.agent.checkpoint
    assert resumed.settings == saved.settings
    assert resumed.counters.updates > saved.counters.updates
    assert resumed.state.keys() >= saved.state.keys()
    assert saved.history.rows[:-1] == resumed.history.rows[: len(saved.history.rows) - 1]
    if saved.settings.optimiser == "sgd":
        assert not any(name.startswith(("mean/", "square/", "steps/")) for name in resumed.state)
        return
    for name in saved.weights:  # Adam goes on counting, and does not start again
        assert resumed.state[f"steps/{name}"] > saved.state[f"steps/{name}"] > 0


def test_every_version_has_fixtures():
    assert {int(path.name[1]) for path in FIXTURES.glob("v*")} == set(range(1, VERSION + 1))


def test_adams_flat_moments_go_to_the_right_weights():
    """After its first step, Adam has moved each weight against the sign of its mean gradient."""
    first, second = (read(FIXTURES / "steps" / f"after-{n}.safetensors") for n in (0, 1))
    for name, weight in second.weights.items():
        moved, mean = weight - first.weights[name], second.state[f"mean/{name}"]
        assert (moved * mean <= 0).all()
        assert (moved * mean).any()


def test_a_version_1_run_gains_no_aid_that_it_did_not_have():
    old = read(FIXTURES / "v1-per-cell.safetensors")
    assert (old.settings.rounds, old.settings.contempt, old.settings.abandon) == (0, 0, 0)
    assert_comes_back_whole(old)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda meta, _: meta.pop("format"), "not a tttac profile"),
        (lambda meta, _: meta.update(version=str(VERSION + 1)), "newer format"),
        (lambda meta, _: meta.update(version="0"), "unknown"),
        (lambda meta, _: meta.update(history="[" * 100_000), "metadata is damaged"),
        (lambda meta, _: meta.update(padding="x" * 2**21), "too large"),
        (lambda meta, _: meta.update(counters=meta["counters"].replace(":", ":-")), "out of range"),
        (lambda _, tensors: tensors["weights/actor_bias"].fill(np.nan), "NaN"),
        (lambda _, tensors: tensors["weights/actor_bias"].fill(1e30), "out of range"),
        (lambda _, tensors: tensors.pop("weights/actor_bias"), "missing"),
        (lambda _, tensors: tensors.pop("state/steps"), "missing"),
        (with_setting("width", "512"), "does not fit"),
        (with_setting("width", "1000000000"), "width"),
        (with_setting("opponent", "\x1b[2J"), "printable"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(change, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        read(altered(change))
    assert str(refusal.value).isprintable()


NEWEST = FIXTURES / f"v{VERSION}-dense.safetensors"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _, tensors: tensors["weights/actor.bias"].fill(np.nan), "NaN"),
        (lambda _, tensors: tensors.pop("weights/actor.bias"), "missing"),
        (lambda _, x: x.update({"weights/actor.bias": np.zeros(3, np.float32)}), "does not fit"),
        (lambda _, tensors: tensors["table/policy"].fill(1 / 9), "probabilities of the free"),
        (lambda _, tensors: tensors["table/value"].fill(2), "out of range"),
        (with_setting("board", "3x4"), "does not fit"),
        (with_setting("optimiser", "lion"), "optimiser 'lion'"),
        (lambda meta, _: meta.update(changes='[{"name":"board"}]'), "damaged"),
    ],
)
def test_a_bad_file_of_the_newest_version_is_refused(change, cause):
    with pytest.raises(UserError, match=cause):
        read(altered(change, NEWEST))


def test_format_4_holds_the_optimiser_and_the_parts_and_settings_of_code():
    assert read(FIXTURES / "v3-dense.safetensors").settings.optimiser == "adam"
    assert read(FIXTURES / "v4-sgd.safetensors").settings.optimiser == "sgd"
    code = read(FIXTURES / "v4-functions.safetensors").settings.code
    assert (code.name, code.parts) == ("mine.py", ("action_distribution", "td_error"))
    assert not code.loaded
    with_new_setting = read(FIXTURES / "v4-new-setting.safetensors")
    assert with_new_setting.settings.value_weight == 0.25
    assert_comes_back_whole(with_new_setting)
    tttac.load(FILE).save("mine")
    shown = CliRunner().invoke(app, ["profiles", "show", "mine", "--json"]).stdout
    assert json.loads(shown)["settings"]["value-weight"] == "0.25"


@pytest.mark.parametrize(
    "damage",
    [
        {"name": "\x1b[2J"},
        {"name": 3},
        {"parts": []},
        {"parts": "loss"},
        {"parts": {"loss": True}},
        {"parts": ["loss", "unknown"]},
        {"parts": [["loss"]]},
        {"settings": None},
        {"settings": [["value_weight", 1]]},
        {"settings": {"\x1b[2J": 1}},
        {"settings": {"clip": "wide"}},
    ],
    ids=ascii,
)
def test_damaged_metadata_about_code_is_refused(damage):
    def change(metadata, _):
        metadata["code"] = json.dumps(json.loads(metadata["code"]) | damage)

    with pytest.raises(UserError, match="metadata is damaged") as refusal:
        tttac.load(altered(change, FIXTURES / "v4-new-setting.safetensors"))
    assert str(refusal.value).isprintable()


def test_weights_that_do_not_fit_their_settings_are_refused_on_resuming():
    tttac.load(altered(with_setting("width", "9"), NEWEST)).save("odd")
    with pytest.raises(UserError, match="do not fit the network"):
        tttac.train("odd", resume=True, games=10**6)


def test_a_table_comes_back_whole():
    table = TablePlayer.of(tttac.load("hard").player)
    FILE.write_bytes(encode(table, {"optimal": 4520, "positions": 4520}))
    loaded, summary = read_agent(FILE), read_summary(FILE)
    assert all(map(np.array_equal, loaded.table, table.table))
    assert (loaded.samples, loaded.gamma) == (True, table.gamma)
    assert (summary.method, summary.latest["optimal"]) == ("table", 4520)
    with pytest.raises(UserError, match="is a table"):
        read(FILE)


def test_a_3x3_profile_plays_and_is_judged_without_torch(young):
    young.save("young")
    script = (
        "import sys, tttac\n"
        "for agent in map(tttac.load, ('young', 'hard')):\n"
        "    agent.analyze('X../.../...'), agent.evaluate()\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_truncated_and_oversized_files():
    FILE.write_bytes(GOOD.read_bytes()[:-5])
    with pytest.raises(UserError, match="truncated"):
        read_summary(FILE)
    with FILE.open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(UserError, match="larger than"):
        read(FILE)


def test_a_pickle_is_never_run():
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    torch.save(Trap(), FILE)
    with pytest.raises(UserError, match="not a profile"):
        read(FILE)
    assert not Path("sprung").exists()


@IN_ONE_FOLDER
@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 255)), min_size=1, max_size=3))
def test_flipped_bytes_load_or_are_refused(flips):
    data = bytearray(GOOD.read_bytes())
    for at, byte in flips:
        data[at] = byte
    FILE.write_bytes(data)
    with suppress(UserError):
        assert sum(tttac.load(FILE).analyze("X../.../...").policy) == pytest.approx(1, abs=1e-4)


PARTS = [
    *("settings", "counters", "latest", "milestones", "history", "version"),
    *("changes", "code", "layout", "opponent", "run", "table"),
]
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(),
    lambda x: st.lists(x) | st.dictionaries(st.sampled_from(["updates", "games", "perfect"]), x),
    max_leaves=5,
)


@IN_ONE_FOLDER
@given(st.sampled_from(PARTS), JSON, st.sampled_from([GOOD, NEWEST]))
def test_any_metadata_loads_or_is_refused(part, value, source):
    path = altered(lambda meta, _: meta.update({part: json.dumps(value)}), source)
    with suppress(UserError):
        assert read_summary(path).board == str(read(path).settings.board)
