import re

import pytest

import tttac
from tests.helpers import cli
from tttac.agent.search import SearchPlayer
from tttac.api.engine import Engine


def talk(script, agent="lines"):
    engine = Engine(tttac.load(agent), seed=0)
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


def test_the_command_speaks_crlf_and_stops_at_end():
    done = cli("engine", "lines", stdin="ABOUT\r\n\r\nSWAP2BOARD\r\nstart 15\r\nend\r\nABOUT\r\n")
    about, unknown, ready = done.stdout.splitlines()
    assert about == f'name="tttac lines", version="{tttac.__version__}"'
    assert (unknown.split()[0], ready, done.returncode, done.stderr) == ("UNKNOWN", "OK", 0, "")
