import json
import sys
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import tttac
from tests.helpers import ROOT, cli, cli_json
from tttac.evaluation.agents import Agent, load_stored, named_opponent
from tttac.game.formats.notation import format_positions
from tttac.game.tree import game_tree
from tttac.support.errors import CodeNotNamedError, UserError
from tttac.support.progress import tracking_progress

MARKING = "open('mark', 'w').close()\ndef policy(position): return [1] * 9\n"
WEIGHTS = [2.0, 1, 2, 1, 3, 1, 2, 1, 2]


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        np.array,
        lambda x: np.reshape(x, (3, 3)),
        lambda x: torch.tensor([x], requires_grad=True),
        lambda x: torch.tensor(x, dtype=torch.bfloat16),
        lambda x: list(torch.tensor(x, requires_grad=True)),
    ],
)
def test_a_policy_may_return_a_list_an_array_or_a_tensor(form):
    agent = tttac.load(lambda _: form(WEIGHTS), value=lambda _: torch.tensor([0.5]))
    view = agent.analyze("X../.../...")
    assert view.policy == pytest.approx(np.array([0, *WEIGHTS[1:]]) / 13)
    assert view.value == 0.5


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (4, "must return 9 probabilities, not '4'"),
        (None, "not 'None'"),
        ([1] * 8, "not 8 numbers"),
        ([[1], [1, 2]], "must return 9"),
        ({0: 1}, "must return 9"),
        ([-1] * 9, "not logits"),
        ([float("nan")] * 9, "NaN"),
        ([1] + [0] * 8, "no probability to any free cell"),
    ],
)
def test_a_wrong_answer_is_named_with_its_position(answer, said):
    with pytest.raises(UserError, match=rf"policy\('X../.../...'\).*{said}"):
        tttac.load(lambda _: answer).analyze("X........")


def test_a_crash_in_a_function_shows_its_line():
    with pytest.raises(UserError, match=r"test_own_agents.py, line \d+: ZeroDivisionError.*policy"):
        tttac.judge(lambda _: 1 / 0)


def test_a_slow_function_is_cancelled_between_positions():
    asked = []
    with pytest.raises(CancelledError), tracking_progress(cancelled=lambda: len(asked) == 5):
        tttac.judge(lambda position: asked.append(position) or WEIGHTS)
    assert len(asked) == 5


def test_a_critic_is_judged_against_the_value_of_its_own_policy():
    perfect = tttac.load("minimax")
    tree = game_tree(perfect.board)
    texts = format_positions(tree.positions, perfect.board)
    views = {view.position: view for view in perfect.analyze(texts)}
    errors = [
        tttac.judge(lambda p: views[p].policy, value=lambda p, by=by: by * views[p].value)
        for by in (1, 0)
    ]
    decided = np.mean([abs(view.value) for view in views.values()])
    assert [each["critic_error"] for each in errors] == pytest.approx([0, decided], abs=1e-6)
    assert "critic_error" not in tttac.judge(lambda _: WEIGHTS)


def test_a_file_names_its_function_its_board_and_its_discount():
    Path("mine.py").write_text(
        "BOARD, GAMMA = '4x4:3', 0.5\n"
        "def last(position): return range(1, 17)\n"
        "def value(position): return -0.25\n"
    )
    agent = tttac.load(" mine.py:last ")
    view = agent.analyze("." * 16)
    assert (str(agent.board), agent.player.gamma, view.move, view.value) == (
        "4x4:3",
        0.5,
        15,
        -0.25,
    )
    with pytest.raises(UserError, match="has no function policy"):
        tttac.load(Path("mine.py"))
    with pytest.raises(UserError, match="must return 9"):
        tttac.load("mine.py:last", "3x3")


def test_the_example_policy_is_sound_and_a_search_mends_it():
    file = ROOT / "examples/policy.py"
    assert tttac.load(file).analyze("XX./OO./X..").move == 5
    assert 4000 < tttac.judge(file)["optimal"] < 4520
    assert tttac.load(f"{file}+100").match("minimax", games=2).score == 0.5


def test_a_hand_in_is_a_table_that_is_judged_as_its_function_was():
    file = ROOT / "examples/policy.py"
    cli_json("profiles", "import", file, "mine")
    cli_json("profiles", "export", "mine", "hand-in.safetensors")
    assert tttac.judge("hand-in.safetensors") == tttac.judge(file)
    assert tttac.load("hand-in.safetensors").match("easy") == tttac.load(file).match("easy")
    shown = cli_json("profiles", "show", "mine")
    assert (shown["method"], shown["strength"]) == ("table", "95.2% optimal")
    with pytest.raises(UserError, match="up to 12 cells"):
        tttac.load(lambda _: [1] * 16, "4x4").save("large")


def test_a_run_keeps_a_copy_of_the_file_that_it_trained_against():
    Path("mark.py").write_text(MARKING)
    tttac.train("pupil", opponent="mark.py", games=1)
    Path("mark").unlink()
    tttac.train("pupil", resume=True, games=10_000, gamma=0.5)
    assert "critic_error" in tttac.judge("pupil")
    assert not Path("mark").exists()
    assert cli_json("profiles", "show", "pupil")["changes"][0]["after"] == "0.5"


def test_a_model_of_ones_own_plays_a_large_board_only_with_its_file():
    Path("a@b.py").write_text(
        "import torch\n"
        "class Model(torch.nn.Module):\n"
        " def __init__(self, board):\n"
        "  super().__init__()\n"
        "  self.layer = torch.nn.Linear(board.cells, board.cells + 1)\n"
        " def forward(self, boards):\n"
        "  out = self.layer(boards.flatten(1))\n"
        "  return out[:, 1:], out[:, 0]\n"
    )
    trained = tttac.train("mine", board="5x5:4", code="a@b.py", games=1, batch=16).agent
    named = tttac.load("mine@a@b.py")
    assert named.from_code
    assert named.analyze("c3") == trained.analyze("c3")
    with pytest.raises(UserError, match="@"):
        tttac.load("mine").analyze("c3")
    with pytest.raises(UserError, match="no Model of its own"):
        tttac.load("hard@a@b.py")


def test_prints_do_not_spoil_json():
    Path("loud.py").write_text("print('hello')\ndef policy(p):\n print(p)\n return [1] * 9")
    done = cli("eval", "loud.py", "--json")
    assert json.loads(done.stdout)["positions"] == 4520
    assert done.stderr.startswith("hello\n")


@pytest.mark.parametrize(
    "text", ["mark.py", "mark.py:policy", "./mark.py+10", "hard@mark.py", Path("mark.py")]
)
def test_stored_text_never_runs_code(text):
    Path("mark.py").write_text(MARKING)
    with pytest.raises(CodeNotNamedError):
        load_stored(text)
    assert not Path("mark").exists()


def test_a_profile_that_mentions_a_file_never_runs_it(young):
    Path("mark.py").write_text(MARKING)
    settings = replace(young.checkpoint.settings, opponent=str(Path("mark.py").absolute()))
    Agent.of("sly", replace(young.checkpoint, settings=settings)).save("sly")
    sly = tttac.load("sly")
    assert "critic_error" not in sly.evaluate()
    assert len(tttac.tournament(["sly", "."]).agents) >= 1
    for attempt in (
        lambda: sly.training_opponent,
        lambda: sly.estimators("X........"),
        lambda: tttac.train("sly", resume=True, games=20_000),
    ):
        with pytest.raises(UserError, match="runs only when you name it"):
            attempt()
    assert not Path("mark").exists()
    named_opponent(replace(settings, chosen=frozenset({"opponent"})))
    assert Path("mark").exists()


def test_a_search_goes_with_its_agent_to_another_board():
    agent = tttac.load("HARD + 20").on("5x5:4")
    assert (agent.name, agent.base.name, str(agent.player.base.board)) == (
        "hard+20",
        "hard",
        "5x5:4",
    )
    with pytest.raises(UserError, match="a search is not saved"):
        agent.save("deep")


WRONG = [object(), 1.5j, b"\xff", {"a": 1}, [[None]], np.zeros((2, 2))]
CALLS = {
    "load": lambda _, x: tttac.load(x),
    "load board": lambda _, x: tttac.load("hard", x),
    "load value": lambda _, x: tttac.load(lambda _: WEIGHTS, value=x),
    "judge": lambda _, x: tttac.judge(x),
    "on": lambda agent, x: agent.on(x),
    "analyze": lambda agent, x: agent.analyze(x),
    "estimators": lambda agent, x: agent.estimators(x),
    "gamma": lambda agent, x: agent.estimators("X........", x),
    "match": lambda agent, x: agent.match(x),
    "save": lambda agent, x: agent.save(x),
    "overwrite": lambda agent, x: agent.save("a", x),
    "review": lambda _, x: tttac.review(x),
    "review agent": lambda _, x: tttac.review("b2", x),
    "tournament": lambda _, x: tttac.tournament([x]),
    **{
        f"match {name}": lambda agent, x, name=name: agent.match("random", **{name: x})
        for name in ("games", "opening", "seed")
    },
    **{
        f"tournament {name}": lambda _, x, name=name: tttac.tournament("random", **{name: x})
        for name in ("board", "games", "opening", "seed", "timeout", "progress", "cancelled")
    },
}


@pytest.mark.parametrize("call", CALLS)
def test_a_wrong_type_is_a_user_error(call, home):
    agent = tttac.load("hard")
    for wrong in WRONG:
        with pytest.raises(UserError):
            CALLS[call](agent, wrong)
    assert not home.exists()
