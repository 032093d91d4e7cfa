import asyncio
from pathlib import Path

import pytest

import tttac
from tests.helpers import ROOT
from tttac.storage.autosaves import list_autosaves
from tttac.ui.messages import ComparedRun

LOOP_FILE = ROOT / "tttac/course/exercises/answers/loop.py"
GAE = """
from tttac.learning import returns

def gae(rewards, values, next_values, dones, gamma, lam):
    return returns.gae(rewards, values, next_values, dones, gamma, lam)
"""
LOSS = """
open("marks", "a").write("x")

def loss(batch, settings):
    delta = batch.reward + settings.gamma * batch.next_value - batch.value
    return (-batch.log_prob * delta.detach() + delta**2 - 0.1 * batch.entropy).mean()
"""


@pytest.fixture
def mine():
    (path := Path("mine.py")).write_text(LOSS)
    return path


async def has_learned(app, updates=2):
    await app.until(lambda: (x := app.pane("train").snapshot) and x.counters.updates >= updates)


async def test_edit_press_see(launch, mine):
    async with launch(code="mine.py") as app:
        await app.sees("mine.py (loss)", "r Reload", "passes all")
        await has_learned(app)
        mine.write_text(LOSS.replace("batch.value", "batch.value +"))
        await app.press("r")
        await app.sees("mine.py, line 5: SyntaxError", "stopped")
        mine.write_text(LOSS.replace("batch.entropy", "batch.entropi"))
        await app.press("r")
        await app.sees("mine.py, line 6: write batch.entropy", "update 0")
        mine.write_text(LOSS.replace("(-batch", "(batch"))
        await app.press("r")
        await app.sees("running", "✗", "minus", "last run")
        await app.press("escape", "i")
        await app.sees("Your loss pushes")
        move = app.pane("train").snapshot.inspected.move
        assert move.weight == pytest.approx(-move.delta, abs=1e-5)
        assert "Error" not in app.text
        assert (
            app.pane("train").reference.history.latest["updates"] > 0
        )  # not the run that failed at once


async def test_a_whole_loop_is_watched_paused_and_saved(launch, mine):
    mine.write_bytes(LOOP_FILE.read_bytes())
    async with launch(code="mine.py") as app:
        await app.sees("mine.py (train)", "running", "/4,520", "Actor: where X moves", "its policy")
        await has_learned(app, 30)
        await app.press("space", "i")
        await app.sees("paused", "loss", "critic error")
        assert "actor loss" not in app.text
        await app.press("i", ".")
        await app.sees("Your train() makes each update itself")
        await app.press("i", "i", "s")
        await app.type("looped")
        await app.sees("Saved as looped", "your own loop")
    assert tttac.load("looped").checkpoint.counters.updates > 30


async def test_one_function_trains_beside_a_reference_curve(launch, mine, young):
    mine.write_text(GAE)
    history = young.checkpoint.history
    run = ComparedRun({"code": "mine.py"}, 10**9, "gae", "n_step", lambda: history)
    async with launch() as app:
        await app.press("t")
        app.pane("train").start_exercise(run)
        await app.sees("mine.py (gae)", "n_step", "Your answer")
        await has_learned(app)
        first = app.pane("train").snapshot.agents[0]
        await app.press("r")
        await app.until(lambda: app.pane("train").snapshot.agents[0] is not first)
        await app.until(lambda: app.pane("train").reference.history is history)


async def test_the_form_offers_the_files_to_pick_from(launch, mine):
    async with launch() as app:
        await app.press("t", "n", "up", "right")
        await app.sees("Your code", "mine.py")
        await app.press("enter")
        await app.sees("mine.py*")
        assert not Path("marks").exists()


async def test_a_loss_that_never_returns_can_be_mended(launch, mine):
    mine.write_text(LOSS.replace("    delta =", "    while True: pass\n    delta ="))
    async with launch(code="mine.py") as app:
        await app.sees("setting up… ")
        stuck = app.pane("train").trainer
        mine.write_text(LOSS)
        await app.press("r")
        await has_learned(app)
        await app.until(lambda: not stuck._thread.is_alive())


async def test_the_form_runs_a_file_only_when_the_run_begins(launch, mine):
    async with launch() as app:
        await app.press("t", "n", "up")
        await app.type("~nobody-here/mine.py")
        await app.sees("~nobody-here", "New run")
        await app.press("ctrl+u", *"mine.py", "down", "down")
        assert not Path("marks").exists()
        await app.press("enter")
        await app.sees("mine.py (loss)", "paused", "update 0")


async def test_a_stored_run_never_runs_its_code_unless_the_file_is_named_again(launch, mine):
    async with launch(code="mine.py") as app:
        await has_learned(app)
    [saved] = list_autosaves().profiles
    Path("marks").unlink()
    async with launch() as app:
        await app.press("a")
        await app.sees("learned with the loss in mine.py")
        await app.press("enter", "t")
        await app.sees("Your last run used mine.py", "calm run")
        await app.press("r", "enter", "n", "enter", "a")
        await app.until(lambda: app.pane("agents").query_one("AgentList").entry.path == saved.path)
        await app.press("c")
        await app.sees("Train on with the file")
        await app.press("enter")
        assert not Path("marks").exists()
        await app.type("mine.py")
        await app.sees("mine.py (loss)")
        assert app.pane("train").snapshot.counters.updates >= saved.counters.updates
    assert Path("marks").exists()


LOOPS = {
    "in a function": "def wait():\n    open('began', 'w').close()\n    while True: pass\n",
    "on import": "open('began', 'w').close()\nwhile True: pass\n",
    "around a library": (
        "import random\n"
        "def wait():\n"
        "    open('began', 'w').close()\n"
        "    while True: random.shuffle(list(range(100_000)))\n"
    ),
}


def write_looping_loss(mine, loop):
    Path("helper.py").write_text(LOOPS[loop])
    mine.write_text(
        "import helper\n" + LOSS.replace("    delta =", "    helper.wait()\n    delta =")
    )


@pytest.mark.parametrize("loop", LOOPS)
async def test_r_stops_a_loop_in_a_module_that_the_file_imports(launch, mine, loop):
    write_looping_loss(mine, loop)
    async with launch(code="mine.py") as app:
        await app.until(Path("began").exists)
        stuck = app.pane("train").trainer
        Path("helper.py").write_text("def wait(): pass\n")
        await app.press("r")
        await has_learned(app)
        await app.until(lambda: not stuck._thread.is_alive())


async def test_quitting_stops_a_loop_in_a_loss(launch, mine):
    write_looping_loss(mine, "in a function")
    async with launch(code="mine.py") as app:
        await app.until(Path("began").exists)
        stuck = app.pane("train").trainer._thread
    stuck.join(40)
    assert not stuck.is_alive()


async def test_quitting_stops_a_loop_in_an_opponent(launch):
    Path("helper.py").write_text(LOOPS["in a function"])
    Path("mine.py").write_text(
        "import helper\n"
        "def policy(position):\n"
        "    try:\n"
        "        if 'X' in position: helper.wait()\n"
        "    except SystemExit:\n"
        "        open('stopped', 'w').close()\n"
        "        raise\n"
        "    return [1] * 9\n"
    )
    async with launch(agent="mine.py") as app:
        await app.press("5")
        await app.until(Path("began").exists)
    async with asyncio.timeout(40):
        while not Path("stopped").exists():
            await asyncio.sleep(0.02)
