"""The real app on a pseudo-terminal."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import tttac
from tttac.storage.preferences import load_preferences

termios = pytest.importorskip("termios", reason="needs a POSIX terminal")
pexpect = pytest.importorskip("pexpect")

APP = f"{sys.executable} -m tttac"
LEAVES_THE_SCREEN = "\x1b[?1049l"


def shell(command=None):
    environment = os.environ | {"TERM": "xterm-256color", "PS1": "ready$ "}
    environment["PYTHONPATH"] = str(Path(tttac.__file__).parents[1])
    arguments = ["--norc", *(["-c", command] if command else [])]
    return closing(pexpect.spawn("bash", arguments, env=environment, encoding="utf-8", timeout=40))


@pytest.mark.parametrize("way", ["q", "\x03", signal.SIGTERM])
def test_it_quits_in_the_middle_of_a_search_that_takes_an_hour(way):
    with shell(f"exec {APP} --board 9x9 --agent hard+3600s") as app:
        app.expect_exact("Your move")
        app.send("\r")
        app.expect_exact("is thinking")
        app.send(way) if isinstance(way, str) else app.kill(way)
        app.expect_exact(LEAVES_THE_SCREEN)
        app.expect(pexpect.EOF)
        assert app.wait() == 0


def test_a_game_on_3x3_with_its_search_and_review_never_loads_torch():
    with shell(f"exec {APP} --agent hard+100") as app:
        app.expect(r"\d%")
        app.send("i5")  # i shows the panel about the last move
        app.expect_exact("Last: search chose")
        app.send("i")
        app.send("\x1b[200~5 2 1 3 4 6 9\x1b[201~")  # a paste
        app.expect_exact("3 blunders")
        assert not any("torch" in part.path for part in psutil.Process(app.pid).memory_maps())


def test_nothing_that_an_agent_prints_reaches_the_screen():
    Path("loud.py").write_text(
        "import os, sys\n"
        "def policy(position):\n"
        "    if 'X' in position:\n"
        "        print('NOISE'), print('NOISE', file=sys.stderr)\n"
        "        os.write(1, b'NOISE'), os.write(2, b'NOISE')\n"
        "    return [1] * 9\n"
    )
    with shell(f"exec {APP} --agent loud.py") as app:
        app.expect_exact("Your move")
        app.send("i5")  # i shows the panel about the last move
        assert app.expect_exact(["Last: O chose", "NOISE"]) == 0
        app.send("q")
        assert app.expect_exact([pexpect.EOF, "NOISE"]) == 0


@pytest.mark.parametrize("mishap", ["dies without a signal", "stops reading"])
def test_it_ends_and_keeps_its_work_when_its_terminal(mishap):
    ours, theirs = os.openpty()  # not its controlling terminal, so no SIGHUP is sent
    root = Path(tttac.__file__).parents[1]
    app = subprocess.Popen(APP.split(), stdin=theirs, stdout=theirs, stderr=theirs, cwd=root)
    try:
        shown = b""
        for keys, text in (b"", b"Your move"), (b"k", b"numpad"):
            os.write(ours, keys)
            while text not in shown:
                shown += os.read(ours, 65536)
        if mishap == "stops reading":
            termios.tcflow(theirs, termios.TCOOFF)
            app.terminate()
        else:
            os.close(ours)
        app.wait(40)
    finally:
        app.kill()
        os.close(theirs)
    assert load_preferences().numpad


def test_ctrl_z_gives_the_shell_back_even_through_a_launcher_and_stderr_may_be_a_file():
    with shell() as terminal:
        terminal.sendline(f"sh -c '{APP} 2>errors.txt; echo ended $?'")
        terminal.expect_exact("Your move")
        terminal.send("\x1a")
        terminal.expect_exact("Stopped")
        terminal.sendline("fg")
        terminal.expect_exact("Your move")
        terminal.send("q")
        terminal.expect_exact("ended 0")
    assert Path("errors.txt").read_text() == ""
