import asyncio
import math
import multiprocessing
import re
import shutil
import threading

import numpy as np
import pytest

import tttac
from tests.helpers import ROOT, same_weights
from tttac.agent.player import Player
from tttac.game.board import CLASSIC, Board
from tttac.game.lines import lines_of
from tttac.game.record import Record
from tttac.learning.settings import SPECS
from tttac.storage import store
from tttac.storage.autosaves import list_autosaves
from tttac.storage.format import read
from tttac.training.choosing import choose_settings
from tttac.training.session import Session
from tttac.ui.presets import CALM, preset_of
from tttac.ui.train.pinned import first_position
from tttac.ui.train.snapshot import BinnedSeries


async def settled(app):
    """The run, once its thread has carried out every command so far."""
    trainer, served = app.pane("train").trainer, threading.Event()
    trainer._commands.put(served.set)
    await app.until(served.is_set)
    return await asyncio.to_thread(trainer.checkpoint)


async def test_the_tab_starts_and_pauses_the_worker(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running", "calm run", "as X beatable", "space Pause")
        await app.press(*"iiii")
        await app.sees("games/s on cpu", "aids: lines, symmetry, explore ")
        await app.press("c")
        await app.sees("quick run", "precondition")
        await app.press(">")
        await app.sees("4,520 perfect", "as X unbeatable", "as O unbeatable")
        await app.press("p")
        paused_at = (await settled(app)).counters.updates
        await app.press("5", "u", "h")
        assert (await settled(app)).counters.updates == paused_at
        await app.press("t")
        await app.until(lambda: app.pane("train").snapshot.counters.updates > paused_at)


async def test_watching_changes_nothing_and_a_saved_agent_plays_after_a_restart(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.until(lambda: app.pane("games").record.ply >= 2)
        await app.press("i", "i", "+", ".", ".", "i", ".")
        await settled(app)  # a save waits only briefly for updates that are still to be made
        await app.press("s")
        await app.type("../x")
        await app.sees("cannot use the name")
        await app.press("ctrl+u")
        await app.type("mine")
        await app.sees("Saved as mine")
        await app.press("s")
        await app.type("MINE")
        await app.sees("Replace it?")
        await app.press("n", "g")
        await app.sees("O trainee")
    saved = tttac.load("mine").checkpoint
    unwatched = tttac.train(games=saved.counters.games, **CALM[CLASSIC]).agent.checkpoint
    assert same_weights(saved.weights, unwatched.weights)
    async with launch() as app:
        await app.press("a")
        await app.sees("mine", "Autosaves")
        await app.press("enter")
        await app.sees("O mine")
        await app.press("t")
        await app.sees("running")
        assert (await settled(app)).counters.updates >= saved.counters.updates >= 3


async def test_a_reset_keeps_the_run_it_replaces(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press(".", "r")
        await app.type("7")
        await app.sees("seed 7")
        await app.press(".")
        await settled(app)
    assert sorted(
        tttac.load(x.path).checkpoint.settings.seed for x in list_autosaves().profiles
    ) == [0, 7]


async def test_the_inspector_on_the_textbook_method(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("n", "right")
        await app.sees("textbook*")
        assert "I = γᵗ" not in app.text
        await app.press("up", "up", "enter")
        await app.sees("I = γᵗ")
        await app.press("down", "enter")
        await app.sees("textbook seed 0")
        await app.press("i", "i", ".")
        await settled(app)
        await app.sees("paused", "δ = r + γ V(s′) − V(s)", "a: X plays", "π before")
        assert "Pause" not in app.text
        await app.press("i", "i")
        await app.sees("opponent: random")


async def test_the_form_refuses_a_bad_value(launch):
    async with launch() as app:
        await app.press("t", "n", "down", "down")
        await app.type("1.5")
        await app.sees("must be a number from 0 to 1", "New run")


async def test_pinning_scrubbing_and_browsing_mistakes(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press(".", ".", "5")
        await app.sees("value for O")
        await app.press(*["left"] * 12)
        await app.sees("At update 0")
        await app.press("i", "i", "i")
        await app.sees("distinct", "plays")
        await app.press("down")
        pane = app.pane("train")
        assert (app.pane("pinned").record.position == pane.snapshot.mistakes[0].position).all()


async def test_a3c_runs_inside_the_app_and_ends_with_it(launch):
    async with launch() as app:
        await app.press("t", "n")
        await app.type("a3c")
        await app.press("space", *"iiii")
        await app.sees("a3c seed 0", "updates stale")
        assert len(multiprocessing.active_children()) == 2
    assert multiprocessing.active_children() == []


async def test_divergence_is_shown_and_the_app_carries_on(launch):
    async with launch() as app:
        await app.press("t", "c", "n", "down")
        await app.type("10")
        await app.press("space")
        await app.sees("diverged", "stopped")
        await app.press("g")
        await app.sees("O trainee")


async def test_a_large_board_shows_an_estimate_as_an_estimate(launch):
    async with launch(board="7x7:4") as app:
        await app.press("t")
        await app.sees("vs lines", "±", "an estimate")
        assert "optimal" not in app.text


async def test_a_new_run_waits_at_update_0_and_its_first_update_is_shown_whole(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("r", "enter", "i", "i", "u", "u", "u", "u")
        await app.sees("paused", "update 0", "Space starts it")
        assert (await settled(app)).counters.updates == 0
        await app.press(".")
        await app.sees("update 1 ", "actor loss = −δ·log π(a|s)", "π before", "π after")
        move = app.pane("train").snapshot.inspected.move
        assert not move.position.any()  # the empty board is the pinned one
        actor, critic = -move.delta * math.log(move.policy[move.cell]), move.delta**2
        assert f"= {actor:+.3f}".replace("-", "−") in app.text
        assert f"² = {critic:.3f}" in app.text


@pytest.fixture
def endless_update(monkeypatch):
    """Makes the first run hang in its fourth update, until the test is over."""
    over, step = threading.Event(), Session.step

    def hanging(session):
        if session.settings.seed == 0 and session.run.counters.updates == 3:
            over.wait()
        step(session)

    monkeypatch.setattr(Session, "step", hanging)
    yield
    over.set()


async def test_a_stuck_update_is_named_and_holds_up_nothing(launch, endless_update):
    async with launch() as app:
        await app.press("t")
        await app.sees("making update 4… ")
        await app.press("5")
        await app.sees("value for O", "exact")
        await app.press("s")
        await app.type("stuck")
        await app.sees("Saved as stuck")
        await app.press("r")
        await app.type("7")
        await app.sees("seed 7")
    kept = [store.existing("stuck"), *(saved.path for saved in list_autosaves().profiles)]
    assert [read(path).counters.updates for path in kept] == [3, 3]


async def test_quitting_during_a_stuck_update_keeps_every_finished_one(launch, endless_update):
    async with launch() as app:
        await app.press("t")
        await app.sees("making update 4…")
    assert [read(saved.path).counters.updates for saved in list_autosaves().profiles] == [3]


async def test_a_run_that_cannot_be_saved_is_not_replaced(launch, home):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press("r", "enter")
        await settled(app)
        shutil.rmtree(home / "autosaves", ignore_errors=True)
        home.mkdir(exist_ok=True)
        (home / "autosaves").write_text("in the way")
        await app.press(".")
        await app.sees("Cannot write")
        await app.press("r")
        await app.type("7")
        await app.sees("stopped", "Cannot write", "seed 0", "update 1")
        (home / "autosaves").unlink()
    assert [read(saved.path).counters.updates for saved in list_autosaves().profiles] == [1]


async def test_no_agent_thinks_on_the_ui_thread(launch, monkeypatch):
    threads, predict = set(), Player.predict

    def noted(player, positions):
        threads.add(threading.current_thread())
        return predict(player, positions)

    async with launch() as app:
        await app.press("t")
        monkeypatch.setattr(Player, "predict", noted)
        await app.sees("running")
        await app.until(lambda: app.pane("games").record.ply >= 2)
        await app.press("i", "i", ".", "5", "left")
        await app.sees("π after", "value for O", "At update", "exact")
        await app.press("a")
        await app.sees("Autosaves")
    assert threads and threading.main_thread() not in threads


def test_in_the_calm_run_the_critic_closes_steadily_on_the_truth():
    history = tttac.train(games=350_000, **CALM[CLASSIC]).history
    errors = np.interp([0, 25, 50, 100, 200, 300], history["updates"], history["critic_error"])
    assert (np.diff(errors) < 0).all() and errors[-1] < errors[0] / 8
    assert history["critic_loss"][-1] < history["critic_loss"][1] / 8


def test_a_binned_series_keeps_the_shape_of_a_long_series_in_little_room():
    series = BinnedSeries()
    for value in range(4096):
        series.add(value)
    assert series.means == tuple(np.arange(4096).reshape(128, 32).mean(1))


async def test_a_save_typed_before_the_run_has_started_is_made(launch):
    async with launch() as app:
        await app.burst(*"tsquick", "enter")
        await app.sees("Saved as quick")
    assert tttac.load("quick").checkpoint.settings.board == CLASSIC


async def test_the_reflex_is_named_where_it_chooses(launch):
    async with launch(board="4x4") as app:
        await app.press("t", "space")
        await app.sees("Actor: where X moves")
        app.pane("pinned").play(0)  # O must now block.
        await app.sees("Reflex, not actor")
        await app.press("u")
        await app.sees("Actor: where X moves")


async def test_the_form_and_the_help_explain_each_setting(launch):
    async with launch(size=(100, 30)) as app:
        await app.press("t")
        await app.sees("running")
        await app.press("n", "down", "down")
        await app.sees(f"gamma: {SPECS['gamma'].explanation}", "(learning_rate)", "10 changed")
        assert "momentum" not in app.text
        await app.press("escape", "question_mark")
        terms = dict(app.pane("train").glossary())
        assert SPECS["trunk"].explanation in terms["trunk=separate"]
        assert "learning_rate" in terms["rate=0.003"]


def test_the_manual_gives_the_calm_runs_settings():
    page = (ROOT / "docs/watching.md").read_text(encoding="utf-8")
    flags = re.findall(r"--(\S+) (\S+)", page.split("tttac train calm")[1].split("```")[0])
    assert preset_of(choose_settings(dict(flags))) == "calm"


async def test_training_waits_while_a_dialog_is_open(launch):
    async with launch() as app:
        await app.press("t")
        await app.sees("running")
        await app.press(">", "s")
        await app.sees("Save as")
        await app.until(lambda: "■ paused" in str(app.pane("run-status").content))
        paused_at = (await settled(app)).counters.updates
        await app.press(*"textbook")
        assert (await settled(app)).counters.updates == paused_at
        await app.press("escape")
        await app.until(lambda: app.pane("train").snapshot.counters.updates > paused_at)


def threats(board, position):
    """The cells at which the side to move would win, and those at which the other side would."""
    wins, dangers = lines_of(board).winning_moves(position[:, None])
    return int(wins.sum()), int(dangers.sum())


@pytest.mark.parametrize(
    "name", ["3x3", "4x4", "5x5:5", "4x4:3", "5x4:4", "3x6:5", "7x7:4", "9x9", "15x15", "20x20:6"]
)
def test_in_the_first_position_a_few_moves_make_two_threats(name):
    board = Board.parse(name)
    position = first_position(board).position
    assert threats(board, position) == (0, 0)
    free_cells = np.flatnonzero(position == 0)
    after = [threats(board, Record.of(board, [cell], position).position) for cell in free_cells]
    assert 1 <= after.count((0, 2)) <= len(free_cells) / 2


@pytest.mark.parametrize("name", ["3x4:4", "5x3:5", "3x20:3"])
def test_a_narrow_board_has_a_first_position_too(name):
    assert not first_position(Board.parse(name)).over


async def test_the_network_is_seen_to_play_whole_games(launch, monkeypatch):
    monkeypatch.setattr("tttac.ui.train.sample_games._SECONDS_PER_MOVE", 0.02)
    async with launch() as app:
        await app.press("t")
        await app.sees("It plays against itself", "Lately: ")
        await app.press("n")
        await app.type("textbook")
        await app.sees("It plays its training opponent", "It is X.")
        assert "Lately" not in app.text
