"""Profiles, autosaves, preferences and games of 0.4.0 open whole."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import tttac
from tests.helpers import TTTAC, cli_json

FIXTURES = Path(__file__).parents[1] / "fixtures" / "0.4.0"
ANSWERS = json.loads((FIXTURES / "answers.json").read_text())
RUNS = [name for name in ANSWERS if name != "table"]
CODE = {"own-loss": "starters/loss", "own-model": "batch_norm"}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_profile_gives_the_same_answers(name, unpack_profile, copy_code):
    unpack_profile(name)
    agent = tttac.load(f"{name}@{copy_code(CODE[name])}" if name == "own-model" else name)
    for recorded in ANSWERS[name]["analyses"]:
        analysis = agent.analyze(recorded["position"])
        assert analysis.policy == pytest.approx(recorded["policy"], abs=1e-4)
        assert analysis.value == pytest.approx(recorded["value"], abs=1e-4)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_goes_on_from_its_stored_update(name, unpack_profile, copy_code):
    unpack_profile(name)  # A profile that it trained against is not there: the run has a copy.
    stored = ANSWERS[name]
    code = copy_code(CODE[name]) if name in CODE else None
    resumed = tttac.train(name, resume=True, code=code, games=stored["games"] + 1)

    # One more game takes only a few updates.
    assert stored["updates"] < resumed.updates < stored["updates"] + 10
    assert resumed.games > stored["games"]
    history = list(zip(resumed.history["updates"], resumed.history["games"], strict=True))
    assert history[0] == (0, 0)
    assert (stored["updates"], stored["games"]) in history
    recorded = stored["analyses"][1]
    assert resumed.agent.analyze(recorded["position"]).value != recorded["value"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ppo", {"method": "ppo", "clip": 0.1, "epochs": 4}),
        ("reinforce", {"method": "reinforce", "baseline": "mean"}),
        ("q-learning", {"method": "q-learning", "epsilon": 0.5}),
        ("cramped", {"contempt": 0.3, "abandon": 0.2}),
        ("against-profile", {"opponent": "ppo", "seat": "both"}),
        ("changed", {"rate": 0.001, "entropy": 0.02}),
    ],
)
def test_a_profile_keeps_its_settings(name, settings, unpack_profile):
    unpack_profile(name)
    shown = cli_json("profiles", "show", name)
    values = shown["settings"] | {"method": shown["method"]}
    for key, value in settings.items():
        assert values[key] == str(value)


def test_a_finished_game_is_reviewed():
    review = cli_json("review", FIXTURES / "home/games/2027-01-04-172329-7b4b15.sgf")
    assert len(review["moves"]) == 6


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_the_app_takes_up_its_game_its_score_and_its_run(home, unpack_profile):
    import pexpect

    shutil.copytree(FIXTURES / "home", home)
    unpack_profile("autosave", "autosaves/2027-01-04 17.23.39 0000.safetensors")
    environment = os.environ | {"TERM": "xterm-256color"}
    app = pexpect.spawn(TTTAC[0], TTTAC[1:], encoding="utf-8", timeout=60, env=environment)

    def wait_for(*texts):
        screen = ""
        while not all(text in screen for text in texts):
            screen += app.read_nonblocking(100_000, timeout=60)

    try:
        wait_for("as you left it", "hard", "lost 1")
        app.send("t")
        wait_for(f"update {ANSWERS['autosave']['updates']}")
    finally:
        app.close(force=True)
