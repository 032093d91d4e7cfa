import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.course.marking.test_layouts import write, zipped
from tests.helpers import ROOT
from tttac.cli.grade import grade as grade_command
from tttac.course.exercises import EXERCISES
from tttac.course.marking import grade as marking
from tttac.course.marking.grade import choose_exercises, grade
from tttac.support.errors import UserError
from tttac.usercode import process

RIGHT = EXERCISES["returns"].reference
STARTER = EXERCISES["returns"].starter
GAE = EXERCISES["gae"].reference
IGNORES_DONES = """
def discounted_returns(rewards, dones, gamma):
    returns = rewards.clone()
    for step in reversed(range(len(rewards) - 1)):
        returns[step] += gamma * returns[step + 1]
    return returns
"""
RANDOM = """
import random, uuid, numpy, torch
numbers = [random.random(), random.Random().random(), numpy.random.rand(), torch.rand(1).item()]
raise ValueError(numbers, numpy.random.default_rng().random(), uuid.uuid4(), object())
"""
HARMLESS = {
    "right": "",
    "floods": "import os\nfor _ in range(20):\n    os.write(1, b'flood' * 10**5)\n",
    "writes": "open('10_gae.py', 'w').close()\n",
    "imports": "import helper\n",
}
if hasattr(os, "fork"):
    HARMLESS["forks"] = "import os\nos.fork()\n"
FAILING = {
    "hangs": ("while True: pass", "stuck"),
    "exits": ("import os\nos._exit(3)", "exit code 3"),
    "fills the disk": ("import time\nopen('big', 'wb').truncate(2**27)\ntime.sleep(60)", "file"),
    "reads": ("input()", "EOFError"),
    "patches": ("import torch\ntorch.Tensor.__mul__ = None\n1 / 0", "line 3"),
    "patches the checks": (
        "import torch\ntorch.allclose = lambda *a, **k: True\n" + RIGHT,
        "allclose",
    ),
    "has a typo": ("def discounted_returns(:", "SyntaxError"),
    "untouched": (STARTER, "untouched"),
    "only comments": ("# I give up.\n" + STARTER, "not begun"),
    "random 1": (RANDOM, "ValueError"),
    "random 2": (RANDOM, "ValueError"),
}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_an_answer_that_eats_memory_costs_only_its_own_mark(monkeypatch):
    """Filling the memory takes time, so this has the usual time limit."""

    def small_factory(preload):
        return process.ProcessFactory(preload, memory_limit=2**29)

    monkeypatch.setattr(marking, "ProcessFactory", small_factory)
    hoards = "import time\nhoard = b'x' * 600 * 2**20\ntime.sleep(60)"
    write({"03_returns.py": hoards, "10_gae.py": GAE}, "class/ann")
    [student] = grade("class", "returns,gae").students
    assert student.exercises["returns"].score == 0
    assert "memory" in student.exercises["returns"].message
    assert student.exercises["gae"].ok


def test_an_answer_costs_only_its_own_mark(capfd):
    sources = {name: before + RIGHT for name, before in HARMLESS.items()}
    sources |= {name: source for name, (source, _) in FAILING.items()}
    sources["wrong"] = IGNORES_DONES
    for name, source in sources.items():
        write({"03_returns.py": source, "10_gae.py": GAE, "helper.py": ""}, f"class/{name}")
    write({"missing/10_gae.py": GAE})
    before = contents("class")
    shares = []

    grades = grade("class", "returns,gae", timeout=1, progress=lambda x, _: shares.append(x))

    marks = {student.name: student.exercises["returns"] for student in grades.students}
    assert all(student.exercises["gae"].ok for student in grades.students)
    assert {name for name, mark in marks.items() if mark.score == 1} == set(HARMLESS)
    for name, (_, cause) in (FAILING | {"missing": ("", "missing")}).items():
        assert marks[name].score == 0
        assert cause.lower() in marks[name].message.lower()
    assert 0 < marks["wrong"].score <= 0.5
    assert marks["random 1"].message == marks["random 2"].message
    assert {student.score for student in grades.students if student.name in FAILING} == {0.5}
    assert contents("class") == before
    assert "flood" not in "".join(capfd.readouterr())
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_where_nothing_can_be_forked_answers_share_a_process_and_still_cost_only_their_own_mark(
    monkeypatch,
):
    monkeypatch.setattr(process, "CAN_FORK", False)
    monkeypatch.setattr(marking, "CAN_FORK", False)
    note_process = (
        f"import os\nprint(os.getpid(), file=open({str(Path('ids').resolve())!r}, 'a'))\n"
    )
    answers = {
        "masking": "import builtins\nbuiltins.harm = True\n" + EXERCISES["masking"].reference,
        "returns": "import builtins\nassert not hasattr(builtins, 'harm')\n" + RIGHT,
        "td_error": "import torch\ntorch.Tensor.sum = lambda *_, **__: 0\n",
        "gae": GAE,
    }
    files = {EXERCISES[name].file_name: note_process + text for name, text in answers.items()}
    write({"ann.zip": zipped(files)})

    [ann] = grade("class", list(answers)).students

    assert [mark.score for mark in ann.exercises.values()] == [1, 1, 0, 1]
    masking, harmed, returns, _, patching, gae = Path("ids").read_text().split()
    assert masking == harmed != returns
    assert patching != gae


@pytest.mark.parametrize(
    "typed", ["td_error,baseline", " Baseline, TD error, ", "5-6", "6 5", ["05_baseline.py", 6, 6]]
)
def test_exercises_as_people_type_them(typed):
    assert [exercise.name for exercise in choose_exercises(typed)] == ["baseline", "td_error"]


@pytest.mark.parametrize("typed", ["gea", "", " , ", "1-14", []])
def test_unknown_exercises_are_refused(typed):
    with pytest.raises(UserError, match="choose from network, masking"):
        choose_exercises(typed)


def rows(file):
    return list(csv.DictReader(Path(file).read_text("utf-8").splitlines()))


def test_the_outputs_for_moodle(capsys):
    files = {"=Ann_11_assignsubmission_file/03_returns.py": STARTER, "王/a": "", "con.zip": "x"}
    write({"all.zip": zipped(files)}, ".")  # On Windows, no file on disk can be called con.zip.
    grade_command("all.zip", ["returns"], csv="marks.csv", feedback="out/feedback", as_json=True)
    ann = json.loads(capsys.readouterr().out)["students"][0]
    assert (ann["name"], ann["score"], ann["exercises"]["returns"]["ok"]) == ("=Ann", 0, False)
    assert rows("marks.csv")[0] == {
        "Identifier": "Participant 11",
        "Last modified (grade)": "",
        "Grade": "0.0",
        "name": "'=Ann",
        "score": "0.0",
        "returns": "0.0",
    }
    feedback = {path.name: text.decode() for path, text in contents("out").items()}
    assert set(feedback) == {"=Ann_11_assignsubmission_file_feedback.txt", "_con.txt", "王.txt"}
    assert "damaged" in feedback["_con.txt"]


def test_the_outputs_for_canvas(capsys):
    write({"leeann_LATE_11_901_03_returns.py": STARTER, "notes.txt": ""})
    grade_command("class", csv="class/marks.csv")
    [ann] = rows("class/marks.csv")
    assert list(ann)[:6] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Grade"]
    assert ann["ID"] == "11"
    table = capsys.readouterr().out
    assert "leeann (late)" in table
    assert "Not a student: notes.txt" in table


def test_a_name_stays_text_in_a_notebook():
    write({"all.zip": zipped({"<b>ann/a": "", "bo\x1b[2J/a": ""})})
    grades = grade("class/all.zip")
    assert "&lt;b&gt;ann" in grades._repr_html_()
    assert "\x1b" not in repr(grades)
    assert max(map(len, grades.text(80).splitlines())) <= 80


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"csv": "old/ann.txt"}, "--overwrite"),
        ({"feedback": "old"}, "--overwrite"),
        ({"gradescope": "old/ann.txt"}, "--overwrite"),
        ({"csv": "nowhere/marks.csv"}, "does not exist"),
        ({"feedback": "old/ann.txt"}, "cannot create"),
        ({"csv": "same", "gradescope": "same"}, "different"),
        ({"csv": "class/ann/03_returns.py", "overwrite": True}, "among the hand-ins"),
        ({"feedback": "class/feedback"}, "among the hand-ins"),
    ],
)
def test_outputs_are_refused_before_any_marking(options, cause, monkeypatch):
    monkeypatch.setattr(marking, "mark_students", None)
    write({"class/ann/03_returns.py": RIGHT, "old/ann.txt": "kept"}, ".")
    before = contents(".")
    with pytest.raises(UserError, match=cause):
        grade_command("class", **options)
    assert contents(".") == before


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")
def test_the_gradescope_example():
    write({"new/03_returns.py": RIGHT, "old/03_returns.py": STARTER}, "autograder/submission")
    write({"tttac": f'#!/bin/sh\nexec "{sys.executable}" -m tttac "$@"\n'}, "autograder/venv/bin")
    Path("autograder/venv/bin/tttac").chmod(0o755)
    example = ROOT / "examples" / "gradescope"
    variables = os.environ | {"AUTOGRADER": str(Path("autograder").resolve())}

    subprocess.run(["bash", "-n", example / "setup.sh"], check=True)
    subprocess.run(["bash", example / "run_autograder"], env=variables, check=True)

    results = json.loads(Path("autograder/results/results.json").read_text())
    assert results["score"] == 1
    assert [test["status"] for test in results["tests"]] == ["passed", *["failed"] * 3]
    assert sum(test["max_score"] for test in results["tests"]) == 4
