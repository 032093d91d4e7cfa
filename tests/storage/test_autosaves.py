import itertools
import os
import shutil
from dataclasses import replace

import pytest

from tests.helpers import ROOT
from tttac.game.board import CLASSIC, Board
from tttac.storage.autosaves import KEPT, Autosave, list_autosaves
from tttac.storage.format import read


@pytest.fixture
def save(young):
    """Saves a run of so many games, a second after the last save on any file system."""
    clock = itertools.count(1)

    def saved(games, seconds=0.0, autosave=None):
        counters = young.checkpoint.counters._replace(games=games, seconds=seconds)
        writer = autosave or Autosave()
        writer.save(replace(young.checkpoint, counters=counters))
        os.utime(list_autosaves().profiles[0].path, (tick := next(clock), tick))
        if autosave is None:
            writer.release()

    return saved


def games_kept():
    return sorted(saved.games for saved in list_autosaves().profiles)


def games_continued():
    autosave = Autosave()
    games = autosave.take_latest(CLASSIC).counters.games
    autosave.release()
    return games


def test_of_small_runs_the_latest_and_the_longest_stay(save):
    for games in range(20, 0, -1):
        save(games, seconds=games / 100)
    assert games_kept() == [*range(1, KEPT + 2), *range(21 - KEPT, 21)]
    assert games_continued() == 1
    assert Autosave().take_latest(Board(4, 4, 4)) is None


def test_no_run_that_took_effort_is_dropped(save):
    efforts = [(17_000_000 + n, 0.0) for n in range(7)] + [(100 + n, 60.0) for n in range(7)]
    for games, seconds in [*efforts, *((n, 1.0) for n in range(15))]:
        save(games, seconds)
    assert {games for games, _ in efforts} <= set(games_kept())


@pytest.mark.parametrize("saved_before", [True, False])
@pytest.mark.parametrize("leader", [0, 1])
def test_of_two_open_apps_the_one_further_on_is_continued(save, saved_before, leader):
    if saved_before:
        save(1)
    apps = [Autosave(), Autosave()]
    for autosave in apps:
        autosave.take_latest(CLASSIC)
    save(900, autosave=apps[leader])
    apps[leader].release()
    save(2, autosave=apps[1 - leader])
    apps[1 - leader].release()
    assert games_kept() == [2, 900]
    assert games_continued() == 900


def test_a_run_begun_on_purpose_is_continued_though_it_is_shorter(save):
    save(17_000_000)
    save(3)
    assert games_continued() == 3


def test_a_released_file_is_not_written_again(save, young):
    autosave = Autosave()
    save(5, autosave=autosave)
    autosave.release()
    autosave.save(young.checkpoint)
    assert games_kept() == [5]


def test_an_earlier_versions_autosave_goes_on_in_its_own_file(home, save):
    (home / "autosaves").mkdir(parents=True)
    old = home / "autosaves" / "2026-11-05 10.15.00 9f3c.safetensors"
    shutil.copy(ROOT / "tests/fixtures/v2-dense.safetensors", old)
    (home / "autosaves" / "newer and damaged.safetensors").write_bytes(b"junk")
    autosave = Autosave()
    checkpoint = autosave.take_latest(CLASSIC)
    assert checkpoint.counters == read(old).counters
    autosave.save(replace(checkpoint, counters=checkpoint.counters._replace(games=10**7)))
    assert [(x.path, x.games) for x in list_autosaves().profiles] == [(old, 10**7)]
