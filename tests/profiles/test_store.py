import os
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tttac
from tests.helpers import cli
from tttac.errors import UserError
from tttac.game.board import CLASSIC, Board
from tttac.profiles import store
from tttac.profiles.autosaves import KEPT, Autosave, list_autosaves
from tttac.profiles.names import checked_name
from tttac.profiles.preferences import load_preferences, update_preferences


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


@given(st.text(max_size=45))
def test_an_accepted_name_is_harmless(text):
    with suppress(UserError):
        name = checked_name(text)
        assert name.isprintable()
        assert name[0].isalnum()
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
    assert names() == ["Ann", "BOB"]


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


def aged(checkpoint, games):
    return replace(checkpoint, counters=checkpoint.counters._replace(games=games))


def test_the_last_five_replaced_runs_are_kept(young):
    for games in range(9):
        autosave = Autosave()
        autosave.save(aged(young.checkpoint, games))
        os.utime(list_autosaves().profiles[0].path, (games, games))
        autosave.release()
    assert [saved.games for saved in list_autosaves().profiles] == list(range(8, 7 - KEPT, -1))
    assert Autosave().take_latest(CLASSIC).counters.games == 8
    assert Autosave().take_latest(Board(4, 4, 4)) is None


def test_two_copies_of_the_app_save_apart(young):
    first, second = Autosave(), Autosave()
    first.save(aged(young.checkpoint, 1))
    second.save(aged(second.take_latest(CLASSIC), 2))
    first.save(aged(young.checkpoint, 3))
    assert sorted(saved.games for saved in list_autosaves().profiles) == [2, 3]


@pytest.mark.parametrize("junk", [b"{", b"[]", b'{"scores": {"a": 1}}', b"\xff"])
def test_damaged_preferences_are_set_aside(junk, home):
    home.mkdir()
    (home / "preferences.json").write_bytes(junk)
    assert load_preferences().scores == {}
    update_preferences(lambda preferences: setattr(preferences, "side", "O"))
    assert load_preferences().side == "O"
    assert (home / "preferences.damaged.json").read_bytes() == junk
