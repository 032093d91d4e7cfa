import re
import subprocess
from pathlib import Path

import pytest

import tttac
from tests.helpers import TTTAC, cli
from tttac.agent.search.player import SearchPlayer
from tttac.engine.agent_process import EngineAgent
from tttac.engine.protocol import Engine


def talk(script, agent="lines"):
    engine = Engine(EngineAgent(agent, seed=0))
    return [reply for line in script.split("|") if (reply := engine.answer(line))]


FOUR_DOWN = "board|19,0,2|19,1,2|19, 2, 2|19,3,2|0,0,1|5,9,1|9,5,1|done"


@pytest.mark.parametrize("agent", ["lines", "hard+20"])
def test_it_blocks_on_20x20_and_remembers_and_takes_back_stones(agent):
    replies = talk(
        f"start 20|{FOUR_DOWN}|TURN 19,4|TAKEBACK 19,4|Turn 0,19|RESTART|TURN 19,4", agent
    )
    assert replies[:6] == ["OK", "19,4", "ERROR 19,4 is taken", "OK", "19,4", "OK"]
    assert re.fullmatch(r"\d+,\d+", replies[6])


def test_a_rectangle_has_its_width_first():
    script = "RECTSTART 20,6|BOARD|15,5,1|16,5,1|17,5,1|18,5,1|14,5,2|DONE|TURN 0,0|TURN 0,6"
    assert talk(script) == ["OK", "19,5", "ERROR the game is over", "ERROR 0,6 is not on the board"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("BEGIN", "START first"),
        ("START 21", "sides run"),
        ("START 4", "k runs"),
        ("START big", "expected size"),
        ("START 15|TURN 7", "expected x,y"),
        ("START 15|TAKEBACK 1,1", "no stone"),
        ("START 15|BOARD|1,1,3|DONE", "not 3"),
        ("START 15|BOARD|1,1,1|1,1,2|DONE", "taken"),
        ("START 15|INFO rule 1|BEGIN", "exactly five"),
        ("INFO RULE 4|START 15|TURN 1,1", "renju"),
    ],
)
def test_what_it_cannot_do_is_an_error_with_the_cause(script, cause):
    assert re.fullmatch(f"ERROR .*{cause}.*", talk(script)[-1])


@pytest.mark.parametrize(
    ("info", "least", "most"),
    [
        ("INFO max_memory 5|INFO folder C:\\a b|INFO timeout_turn soon", 1, 1),
        ("INFO timeout_turn 5000|INFO timeout_match 0|INFO time_left 0", 1, 1),
        ("INFO timeout_turn 300", 0.01, 0.28),
        ("INFO timeout_turn 0", 0, 0.001),
        ("INFO timeout_turn 5000|INFO timeout_match 9000", 0.01, 0.45),
        ("INFO timeout_match 900000|INFO time_left 1000", 0, 0.05),
    ],
)
def test_the_managers_limits_cut_the_agents_own_time(info, least, most, monkeypatch):
    budgets, search = [], SearchPlayer.search

    def at_once(player, position, budget):
        budgets.append(budget)
        return search(player, position, stop=lambda: True)

    monkeypatch.setattr(SearchPlayer, "search", at_once)
    assert len(talk(f"START 9|{info}|BEGIN", "hard+1s")) == 2
    assert least <= budgets[-1].seconds <= most


@pytest.mark.parametrize("info", ["rule 1", "rule 0", "rule x", "", "evaluate 1,1", "time_left -"])
def test_info_is_never_answered(info):
    assert talk(f"INFO {info}|START 15|INFO {info}|RESTART") == ["OK", "OK"]


NOISY_AGENT = """
import os, subprocess, sys

def make_noise():
    print("1,1")
    print("2,2", file=sys.stderr)
    os.write(1, b"3,3\\n")
    os.write(2, b"4,4\\n")
    subprocess.run([sys.executable, "-S", "-c", "print('5,5')"])
    assert os.read(0, 1) == b""

make_noise()

def policy(position):
    make_noise()
    return range(len(position.replace("/", "")))
"""


def test_nothing_that_an_agent_writes_reaches_the_manager(home):
    Path("noisy.py").write_text(NOISY_AGENT)
    done = cli("engine", "noisy.py", stdin="START 15\nBEGIN\nEND\n")
    assert (done.stdout, done.stderr) == ("OK\n14,14\n", "")
    assert set((home / "engine.log").read_text().split()) >= {"1,1", "2,2", "3,3", "4,4", "5,5"}


SLOW_AGENT = """
import os, time
while not os.path.exists("loaded"):
    time.sleep(0.01)

def policy(position):
    return range(len(position.replace("/", "")))
"""


def test_it_answers_and_moves_while_the_agent_is_still_loading():
    Path("slow.py").write_text(SLOW_AGENT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*TTTAC, "engine", "slow.py"], **pipes) as engine:

        def ask(script):
            print(script.replace("|", "\n"), file=engine.stdin, flush=True)
            return engine.stdout.readline().strip()

        try:
            assert ask("START 20") == "OK"
            assert ask(f"INFO timeout_turn 100|{FOUR_DOWN}").startswith("MESSAGE")
            assert engine.stdout.readline() == "19,4\n"
            Path("loaded").touch()
            assert ask("INFO timeout_turn 60000|TURN 1,1") == "19,19"
            assert ask("START 4").startswith("ERROR")
        finally:
            engine.kill()


def test_an_agent_that_cannot_be_loaded_is_an_error():
    done = cli("engine", "nobody", stdin="")
    assert (done.returncode, done.stdout) == (1, "")
    assert "unknown agent 'nobody'" in done.stderr


def test_the_command_speaks_crlf_and_stops_at_end():
    done = cli("engine", "lines", stdin="ABOUT\r\n\r\nSWAP2BOARD\r\nstart 15\r\nend\r\nABOUT\r\n")
    about, unknown, ready = done.stdout.splitlines()
    assert about == f'name="tttac lines", version="{tttac.__version__}"'
    assert (unknown.split()[0], ready, done.returncode, done.stderr) == ("UNKNOWN", "OK", 0, "")
