"""Playing a user's own agent, and one that searches."""

import json
import threading
from pathlib import Path

from textual import events

from tests.ui.play.playing import answered, enter, moves
from tttac.storage.preferences import load_preferences
from tttac.ui.play import predictions

FIRST_FREE = """
open("mark", "w").close()

def policy(position):
    cells = position.replace("/", "")
    {fault}
    return [index == cells.index(".") for index in range(len(cells))]
"""


def write_agent(fault="pass"):
    Path("mine.py").write_text(FIRST_FREE.format(fault=fault))


async def test_a_file_typed_into_the_chooser_plays_and_can_be_beaten(launch):
    write_agent()
    async with launch() as app:
        await app.press("v")
        await enter(app, "~nobody-here/mine.py")
        await app.sees("cannot use the path")
        await enter(app, "mine.py")
        await app.press("5")
        assert await answered(app) == [4, 0]
        await app.press("y")
        await app.sees("This line beats it as X")
        await app.press("end")
        await app.sees("You win")
    assert load_preferences().opponent == "medium"


async def test_no_stored_name_runs_a_file(launch, home):
    write_agent()
    async with launch(agent="mine.py") as app:
        await app.press("5")
        await answered(app)
        name = app.app.shared.opponent.name
    Path("mark").unlink()
    stored = json.loads((home / "preferences.json").read_text())
    (home / "preferences.json").write_text(json.dumps(stored | {"opponent": name}))
    async with launch() as app:
        await app.sees("mine.py is not loaded")
        await app.burst("g", "enter", "v", "escape")
        assert moves(app) == [4, 0]
        app.app.post_message(events.Paste("(;GM[4]SZ[3]PW[mine.py];B[aa])"))
        await app.until(lambda: moves(app) == [0])
        await app.burst("g", "down", "enter")
        assert not Path("mark").exists()
        await app.press("v")
        await enter(app, "mine.py")
        await app.press("9")
        assert await answered(app) == [4, 0, 8, 1]
    assert Path("mark").exists()


async def test_an_error_shows_its_line_and_the_mended_file_plays_on(launch):
    write_agent("assert cells[4] == '.', '[/oops]'")
    async with launch(agent="mine.py") as app:
        await app.press("5")
        await app.sees("The agent failed", "mine.py, line 6", "[/oops]", "Enter tries again")
        write_agent()
        await app.burst("v", "enter")
        assert await answered(app) == [4, 0]
        await app.until(lambda: "failed" not in app.text)


async def test_an_agent_that_loops_for_ever_is_stopped_by_an_undo(launch):
    loop = "while cells == '....X....': pass"
    write_agent(f"try:\n        {loop}\n    except SystemExit:\n        open('stopped', 'w')")
    async with launch(agent="mine.py") as app:
        await app.press("z", "5")
        await app.sees("is thinking")
        Path("stopped").unlink(missing_ok=True)
        await app.press("u")
        await app.until(Path("stopped").exists)
        assert moves(app) == []


async def test_the_board_takes_moves_while_the_agent_is_still_loading(launch, monkeypatch):
    loaded, predict = threading.Event(), predictions.predict
    monkeypatch.setattr(predictions, "predict", lambda *x: loaded.wait() and predict(*x))
    async with launch(board="9x9", agent="hard") as app:
        await app.burst("enter", *["up"] * 4, *["left"] * 4, "enter")
        await app.sees("X e5", "hard is thinking")
        loaded.set()
        await app.until(lambda: len(moves(app)) == 4)
        assert moves(app)[::2] == [40, 0]


async def test_a_search_shows_its_progress_and_moves_now_when_told(launch):
    async with launch(board="9x9") as app:
        await app.press("v")
        await enter(app, "hard+3600s")
        await app.burst("enter", *"hhhh")
        await app.sees("hard+3600s is thinking ┄", "Space makes it move", "positions", "critic")
        assert len(moves(app)) == 1
        await app.press("space")
        assert len(await answered(app)) == 2
        await app.press("h", "i")
        await app.sees("Last: search chose", "actor alone")
    async with launch() as app:
        await app.sees("O hard+3600s")


async def test_the_screen_says_when_the_reflex_chose(launch):
    async with launch(board="9x9", agent="hard") as app:
        app.app.post_message(events.Paste("a1 i9 b1 i7 c1 g9 d1"))
        await app.sees("the reflex chooses here")
        await app.press("left_square_bracket")
        await app.sees("policy: how the actor would")
        await app.burst("i", "e", "p", *["up"] * 4, "left", "enter")
        await app.sees("Last: reflex chose e1", "O e1 reflex: blocks")


async def test_search_needs_a_critic(launch):
    async with launch(agent="lines") as app:
        await app.burst(*"hhhh")
        await app.sees("search: this agent has no critic")
        await app.burst("v", *"+400", "enter")
        await app.sees("only an agent with a critic can search")
