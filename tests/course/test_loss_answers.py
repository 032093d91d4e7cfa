"""Model-labelled answers to the exercises that ask for a loss or a Model.

In answers/losses/, `[name]` begins an exercise, and each answer is `LABEL | code`, with further
lines indented by five spaces. The label is `ok`, or the checks that fail and then words from the
first of their messages. The code is the rest of `LOSS` or `MODEL`, unless it defines its own.
"""

import re
import textwrap
from pathlib import Path

import pytest

import tttac
from tttac.course.checks.loss import CHECKS_OF_EXERCISE, check_loss
from tttac.course.checks.verdict import Verdict
from tttac.learning.code import Code

pytestmark = pytest.mark.filterwarnings("ignore:Using a target size")

HELPERS = """\
import torch
import torch.nn.functional as F
from torch import nn
def normalised(x): return (x - x.mean()) / (x.std() + 1e-8)
def clipped(ratio, A): return torch.min(ratio * A, ratio.clamp(0.8, 1.2) * A)
"""
LOSS = """\
def loss(b, s):
    lp, H, V, V2 = b.log_prob, b.entropy, b.value, b.next_value
    r, G, done, g = b.reward, b.returns, b.done, s.gamma
    d = r + g * V2 - V
    ratio = (lp - b.old_log_prob).exp()
"""
MODEL = """\
class Model(nn.Module):
    def __init__(self, board):
        super().__init__()
        self.first, self.second = nn.Linear(board.cells, 32), nn.Linear(board.cells, 32)
        self.extra = nn.Linear(32, 32)
        self.actor, self.critic = nn.Linear(32, board.cells), nn.Linear(32, 1)
    def forward(self, boards):
        x = boards.flatten(1)
        h = F.relu(self.first(x))
"""


def read_answers():
    for file in sorted((Path(__file__).parent / "answers/losses").glob("*.txt")):
        text = file.read_text(encoding="utf-8")
        for exercise, section in re.findall(r"^\[(\w+)\]\n((?:.+\n)+)", text, re.MULTILINE):
            for number, answer in enumerate(re.split(r"\n(?! )", section.strip()), 1):
                label, code = answer.replace("\n     ", "\n").split(" | ", 1)
                yield pytest.param(exercise, label, code, id=f"{file.stem}-{exercise}-{number}")


ANSWERS = list(read_answers())


def check(code, exercise):
    if not code.startswith(("def ", "class ")):
        start, indent = (MODEL, 8) if exercise == "network" else (LOSS, 4)
        code = start + textwrap.indent(code, " " * indent)
    Path("mine.py").write_text(HELPERS + code, encoding="utf-8")
    if exercise == "q_critic":  # The file of this exercise has a second part.
        return Verdict(list(check_loss(Code.from_file("mine.py"), exercise)))
    return tttac.check("mine.py", exercise=exercise)


@pytest.mark.parametrize(("exercise", "label", "code"), ANSWERS)
def test_an_answer_gets_its_label(exercise, label, code):
    verdict = check(code, exercise)
    assert verdict.ok == (label == "ok"), verdict
    if not verdict.ok:
        checks, words = label.split(": ", 1)
        assert [fault.check for fault in verdict.faults] == checks.split(), verdict
        assert words in verdict.faults[0].message
    if not label.startswith("runs"):
        asked = CHECKS_OF_EXERCISE.get(exercise, ("trunk", "actor", "critic"))
        assert tuple(finding.check for finding in verdict.findings) == asked
    assert all(len(finding.message) <= 310 for finding in verdict.findings), verdict


@pytest.mark.parametrize("exercise", CHECKS_OF_EXERCISE)
def test_the_right_answer_to_another_exercise_fails(exercise):
    right = {}
    for name, label, code in (answer.values for answer in ANSWERS):
        if label == "ok" and name not in (exercise, "network"):
            right.setdefault(name, code)
    assert len(right) == 4
    for code in right.values():
        assert "This loss is" in check(code, exercise).faults[0].message


@pytest.mark.parametrize("exercise", CHECKS_OF_EXERCISE)
def test_a_loss_that_does_nothing_earns_nothing(exercise):
    verdict = check("return 0 * (lp + V).mean()", exercise)
    assert not any(finding.ok for finding in verdict.findings), verdict
