"""The thirteen exercises: their files, their folder, and training with their answers."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import tttac
from tttac.cli.main import app
from tttac.course import folder
from tttac.course.exercises import EXERCISES, exercise_named, exercise_of_file
from tttac.course.folder import CourseFolder
from tttac.course.training import training_settings

each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))

# One change to the reference answer of each exercise, which makes it wrong.
SABOTAGE = {
    "network": ("self.critic(hidden)", "0 * self.critic(hidden)"),
    "masking": ("logits.masked_fill", "(-logits).masked_fill"),
    "returns": ("gamma * returns", "0.1 * returns"),
    "reinforce": ("-(batch.log_prob", "(batch.log_prob"),
    "baseline": ("advantage.detach()", "advantage"),
    "td_error": ("rewards + gamma", "rewards - gamma"),
    "actor_critic": ("+ settings.gamma", "- settings.gamma"),
    "loop": ("-distribution", "distribution"),
    "n_step": ("min(n, len(rewards))", "1"),
    "gae": ("gamma * lam", "0.1"),
    "q_critic": (".sum(-1)", ".mean(-1)"),
    "q_learning": ("rewards + gamma", "rewards - gamma"),
    "ppo": ("-objective", "objective"),
}


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def written(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def sabotaged(exercise):
    old, new = SABOTAGE[exercise.name]
    assert old in exercise.reference
    return exercise.reference.replace(old, new)


def same_weights(first, second):
    weights = second.checkpoint.weights
    return all(np.array_equal(x, weights[name]) for name, x in first.checkpoint.weights.items())


def test_the_list_of_exercises_needs_no_torch():
    program = (
        "import sys, tttac.course.folder, tttac.course.training; print('torch' in sys.modules)"
    )
    root = Path(tttac.__file__).parent.parent
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert done.stdout.strip() == "False"


@each_exercise
def test_the_starter_is_untouched_and_only_the_reference_is_right(exercise):
    assert max(len(line) for line in exercise.starter.splitlines()) <= 81
    assert f"Exercise {exercise.number} of 13" in exercise.starter
    assert len(exercise.hints) >= 3
    starter = tttac.check(written(exercise.file_name, exercise.starter + "# Ann\n"))
    assert (starter.ok, starter.untouched, starter.score) == (False, True, 0)
    reference = tttac.check(written(exercise.file_name, exercise.reference))
    assert (reference.ok, reference.untouched, reference.score) == (True, False, 1)
    wrong = tttac.check(written(exercise.file_name, sabotaged(exercise)))
    assert not wrong.ok
    assert wrong.score <= 0.5


@each_exercise
def test_the_answer_to_another_exercise_fails(exercise):
    for other in EXERCISES.values():
        # The answer to gae is made of the answers to td_error and returns.
        if other != exercise and other.name != "gae":
            verdict = tttac.check(written("answer.py", other.reference), exercise=exercise.name)
            assert not verdict.ok, other.name
            assert verdict.score <= 0.5


@pytest.mark.parametrize(
    ("exercise", "source"),
    [
        ("gae", "from tttac.learning.returns import gae"),
        ("gae", "gae = 3"),
        ("gae", ""),
        ("gae", "def gae(:"),
        ("gae", "def gae(rewards):\n    return rewards"),
        ("reinforce", "def loss(batch, settings):\n    pass"),
        ("reinforce", "def loss(batch, settings):\n    return 0 * batch.log_prob.sum()"),
        ("ppo", "import torch\nloss = lambda batch, settings: torch.ones((), requires_grad=True)"),
        ("loop", "def train(model, env, settings):\n    while True:\n        yield 0.0"),
        ("masking", "import torch\naction_distribution = lambda logits, legal: "
         "torch.distributions.Categorical(legal.float())"),
    ],
)  # fmt: skip
def test_a_missing_crashing_or_constant_answer_earns_nothing(exercise, source):
    verdict = tttac.check(written("answer.py", source), exercise=exercise)
    assert (verdict.ok, verdict.untouched, verdict.score) == (False, False, 0)


def test_one_part_of_two_earns_part_marks():
    exercise = EXERCISES["q_learning"]
    half = exercise.starter + exercise.reference.split("def q_target")[0]
    verdict = tttac.check(written(exercise.file_name, half))
    assert 0 < verdict.score <= 0.5
    assert not verdict.untouched


def test_a_gap_that_is_left_below_the_code_is_named():
    text = EXERCISES["td_error"].starter.replace("    raise", "    delta = rewards\n    raise")
    assert "delete the line" in tttac.check(written("06_td_error.py", text)).faults[0].message


def test_a_function_is_checked_as_the_exercise_that_is_named():
    def mine(r, v, w, d, g):
        return r + g * w.detach() * (1 - d) - v

    assert tttac.check(mine, exercise="TD-error").ok
    assert not tttac.check(mine, exercise="n_step").ok
    with pytest.raises(tttac.UserError, match="no exercise 'sarsa'"):
        tttac.check(mine, exercise="sarsa")


@pytest.mark.parametrize(
    ("name", "exercise"),
    [
        ("07_actor_critic.py", "actor_critic"),
        ("work/10_GAE.PY", "gae"),
        ("smithann_1234_5678_13_ppo-1.py", "ppo"),
        ("3-returns (2).py", "returns"),
        ("gae.py", None),
        ("2_my_gae.py", None),
        ("10_gae.py.bak", None),
    ],
)
def test_a_file_is_named_after_its_exercise(name, exercise):
    assert exercise_of_file(name) == (exercise and exercise_named(exercise))


def test_check_takes_the_exercise_from_a_flag():
    written("mine.py", EXERCISES["returns"].reference)
    done = run("check", "mine.py", "--exercise", "Returns", "--json")
    assert (done.exit_code, json.loads(done.stdout)["score"]) == (0, 1)
    assert run("check", "mine.py", "--exercise", "gae").exit_code == 1


def test_the_course_writes_only_what_is_missing():
    rows = json.loads(run("course", "new/work", "--json").stdout)["exercises"]
    assert [(row["name"], row["ok"]) for row in rows] == [(name, False) for name in EXERCISES]
    assert all(Path(row["file"]).is_file() for row in rows)
    Path("new/work/01_network.py").write_text("my work")
    Path("new/work/10_gae.py").rename("new/work/ann_10_gae.py")
    Path("new/work/13_ppo.py").unlink()
    with CourseFolder("new/work") as work:
        assert work.write_missing() == [EXERCISES["ppo"]]
    assert Path("new/work/01_network.py").read_text() == "my work"
    with pytest.raises(tttac.UserError, match="is a file"):
        run("course", "new/work/13_ppo.py")


def test_a_file_that_hangs_or_exits_costs_only_itself(monkeypatch):
    written("01_network.py", "while True: pass")
    written("02_masking.py", "import os; os._exit(3)")
    written("03_returns.py", "import torch; torch.allclose = lambda *a, **k: False")
    written("06_td_error.py", EXERCISES["td_error"].reference)
    with CourseFolder(".") as work:
        work.write_missing()
        with monkeypatch.context() as patch:
            patch.setattr(folder, "SECONDS", 0.2)
            assert "stuck" in work.check(EXERCISES["network"]).faults[0].message
        assert [each.name for each in work.changed() if work.check(each).ok] == ["td_error"]
        assert work.changed() == []
        written("03_returns.py", EXERCISES["returns"].reference)
        [saved] = work.changed()
        assert work.check(saved).ok


@each_exercise
def test_an_answer_trains_with_no_other_flag_and_is_really_used(exercise):
    games = "3" if exercise.name == "loop" else "1"
    for name, text in [("right", exercise.reference), ("wrong", sabotaged(exercise))]:
        file = written(exercise.file_name, text)
        assert run("train", name, "--code", file, "--games", games).exit_code == 0
    assert not same_weights(tttac.load("right"), tttac.load("wrong"))


@each_exercise
@pytest.mark.filterwarnings("ignore:.*never calls (td_error|discounted_returns)")
def test_the_run_of_an_exercise_uses_the_answer_without_aids(exercise):
    agents = []
    for text in (exercise.reference, sabotaged(exercise)):
        settings, _ = training_settings(exercise, written(exercise.file_name, text))
        agents.append(tttac.train(**settings, games=1).agent)
    assert agents[0].checkpoint.settings.aids_in_use() == []
    assert not same_weights(*agents)


def test_a_loop_repeats_from_its_seed_and_resumes():
    with_numpy = "torch.tensor(__import__('numpy').random.choice(9, p=distribution.probs.tolist()"
    with_numpy += " / distribution.probs.double().sum().detach().numpy()))"
    written("loop.py", EXERCISES["loop"].reference.replace("distribution.sample()", with_numpy))
    first = tttac.train("mine", code="loop.py", games=8, seed=1)
    assert same_weights(first.agent, tttac.train(code="loop.py", games=8, seed=1).agent)
    assert same_weights(first.agent, tttac.load("mine"))
    resumed = tttac.train("mine", code="loop.py", games=12, resume=True)
    assert resumed.games == 12
    assert resumed.updates > first.updates >= 3 * 8
    assert not same_weights(first.agent, resumed.agent)


def test_an_error_in_a_loop_names_its_line():
    text = EXERCISES["loop"].reference.replace("state = next_state", "state = next_stat")
    line = len(text.splitlines())
    with pytest.raises(tttac.UserError, match=rf"loop\.py, line {line}: NameError"):
        tttac.train(code=written("loop.py", text), games=5)
