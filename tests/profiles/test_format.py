import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import tttac
from tests.helpers import ROOT, same_weights
from tttac.errors import UserError
from tttac.profiles.format import VERSION, encode, read, read_summary

FIXTURES = ROOT / "tests" / "fixtures"
GOOD, FILE = FIXTURES / "v1-dense.safetensors", Path("changed.safetensors")
IN_ONE_FOLDER = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200
)


def altered(change):
    with safe_open(GOOD, "numpy") as file:
        metadata, tensors = file.metadata(), load_file(GOOD)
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


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.parametrize("kind", ["dense", "per-cell"])
def test_every_stored_version_plays_as_it_did_and_trains_on(version, kind):
    path = FIXTURES / f"v{version}-{kind}.safetensors"
    then = json.loads(path.with_suffix(".json").read_text())
    agent = tttac.load(path)
    now = agent.analyze(then["position"])
    assert [*now.policy, now.value] == pytest.approx([*then["policy"], then["value"]], abs=1e-5)
    agent.save("old")
    assert (
        tttac.train("old", resume=True, games=agent.checkpoint.counters.games + 1).updates
        > agent.checkpoint.counters.updates
    )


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


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(),
    lambda x: st.lists(x) | st.dictionaries(st.sampled_from(["updates", "games", "perfect"]), x),
    max_leaves=5,
)


@IN_ONE_FOLDER
@given(
    st.sampled_from(["settings", "counters", "latest", "milestones", "history", "version"]), JSON
)
def test_any_metadata_loads_or_is_refused(part, value):
    path = altered(lambda meta, _: meta.update({part: json.dumps(value)}))
    with suppress(UserError):
        assert read_summary(path).board == str(read(path).settings.board)
