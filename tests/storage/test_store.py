import os
from pathlib import Path

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import tttac
from tests.helpers import cli
from tttac.storage import store
from tttac.storage.names import checked_name
from tttac.storage.preferences import load_preferences, update_preferences
from tttac.support.errors import UserError


def names():
    return [profile.name for profile in store.list_profiles().profiles]


@pytest.mark.parametrize("name", ["my agent", "שלום", "Zoë", "v1.2", "围棋", "a-b_c"])
def test_names_that_work_everywhere(name, young):
    young.save(f" {name} ")
    assert names() == [name]
    assert tttac.load(name.upper()).name == name


@pytest.mark.parametrize(
    "name",
    [
        "CON",
        "nul.txt",
        "a/b",
        "a\\b",
        "../x",
        "x.",
        "[/x]",
        "=1+1",
        "-x",
        "Hard",
        "🎲",
        "",
        "a\x1b[2J",
        "a" * 41,
        "x.safetensors",
    ],
)
def test_names_that_are_refused(name, young, home):
    with pytest.raises(UserError, match="cannot use the name"):
        young.save(name)
    assert not home.exists()


@given(st.text(st.characters(categories=["L", "N", "M"]) | st.characters(), max_size=6))
def test_an_accepted_name_is_harmless(text):
    try:
        name = checked_name(f"a{text}")
    except UserError:
        reject()
    assert name.isprintable()
    assert not set(name) & set('/\\:*?"<>|[')
    assert len(name.encode()) < 200


def test_names_that_differ_only_in_case_collide(young):
    young.save("Bob")
    young.save("Ann")
    for attempt in (lambda: young.save("bob"), lambda: store.rename("Ann", "BOB")):
        with pytest.raises(UserError, match="'Bob' already exists"):
            attempt()
    store.rename("bob", "BOB")
    young.save("ann", overwrite=True)
    Path("probe").touch()
    Path("probe").rename("PROBE")  # Some file systems, and Wine 8, cannot change only the case.
    can_change_case = any(path.name == "PROBE" for path in Path().iterdir())
    assert names() == ["Ann", "BOB" if can_change_case else "Bob"]


def test_a_damaged_profile_hides_no_other_and_can_be_deleted(young):
    young.save("good")
    young.save("bad").write_bytes(b"junk")
    assert (names(), len(store.list_profiles().damaged)) == (["good"], 1)
    store.delete(store.existing("bad"))
    assert not store.list_profiles().damaged


@pytest.mark.parametrize(
    "command",
    [
        ("train", "busy", "--overwrite"),
        ("profiles", "delete", "BUSY"),
        ("profiles", "rename", "busy", "other"),
    ],
)
def test_another_process_cannot_touch_a_profile_in_use(command, young):
    before = young.save("busy").read_bytes()
    with store.claimed("busy", overwrite=True) as path:
        assert "in use" in cli(*command).stderr
    assert path.read_bytes() == before


def test_a_read_only_folder_is_a_clear_error(young, monkeypatch):
    before = young.save("kept").read_bytes()

    def refuse(*_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(os, "fsync", refuse)  # permissions would not stop root
    with pytest.raises(UserError, match="Read-only"):
        young.save("kept", overwrite=True)
    assert [path.read_bytes() for path in store.folder().iterdir() if path.is_file()] == [before]


def test_a_reader_that_blocks_a_replacement_is_waited_for(young, monkeypatch):
    young.save("kept").write_bytes(b"old")
    refusals, real_replace = [PermissionError(13, "Access is denied")] * 3, os.replace

    def replace_as_on_windows(*paths):
        if refusals:
            raise refusals.pop()
        real_replace(*paths)

    monkeypatch.setattr(os, "replace", replace_as_on_windows)
    young.save("kept", overwrite=True)
    assert (refusals, names()) == ([], ["kept"])


@pytest.mark.parametrize("junk", [b"{", b"[]", b'{"scores": {"a": 1}}', b"\xff"])
def test_damaged_preferences_are_set_aside(junk, home):
    home.mkdir()
    (home / "preferences.json").write_bytes(junk)
    assert load_preferences().scores == {}
    update_preferences(lambda preferences: setattr(preferences, "side", "O"))
    assert load_preferences().side == "O"
    assert (home / "preferences.damaged.json").read_bytes() == junk
