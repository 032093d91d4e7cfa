"""The checks of the pure functions and of the loop, on answers in many styles."""

import textwrap
from pathlib import Path

import pytest

import tttac
from tttac.course.checks.functions.cases import cases_of
from tttac.course.checks.functions.slips import SLIPS
from tttac.course.exercises import EXERCISES
from tttac.learning.code import FUNCTIONS, PARTS

IMPORTS = """\
import numpy as np
import torch
import torch.nn.functional as F
from torch.distributions import Categorical
"""


def source_of(part, body):
    if " => " not in body:
        return f"{IMPORTS}def {part}({', '.join(PARTS[part])}):\n{textwrap.indent(body, '    ')}"
    source = EXERCISES["loop"].reference
    for line in body.splitlines():
        old, new = line.split(" => ")
        assert old in source
        source = source.replace(old, new)
    return source


def answers():
    folder = Path(__file__).parent / "answers"
    for file in sorted([*folder.glob("functions*.txt"), *folder.glob("loop*.txt")]):
        for entry in file.read_text("utf-8").split("\n## ")[1:]:
            heading, body = entry.split("\n", 1)
            part, label, words = heading.split(" ", 2)
            yield pytest.param(source_of(part, body), label == "right:", words, id=heading)


def verdict_on(source):
    Path("answer.py").write_text(source, "utf-8")
    return tttac.check("answer.py")


@pytest.mark.parametrize(("source", "is_right", "words"), list(answers()))
def test_an_answer_is_judged_as_it_is_labelled(source, is_right, words):
    verdict = verdict_on(source)
    assert verdict.ok == is_right, verdict
    if not is_right:
        assert words in verdict.faults[0].message, verdict
        assert verdict.score <= 0.5
        assert len(verdict.text(80).splitlines()) < 20


def test_a_wrong_function_gets_its_smallest_wrong_case():
    def discounted_returns(rewards, dones, gamma):
        for t in reversed(range(len(rewards) - 1)):
            rewards[t] += gamma * rewards[t + 1]
        return rewards

    *_, rewards, dones, expected, yours = (
        tttac.check(discounted_returns).faults[0].message.split("\n")
    )
    [[first], [second]] = eval(rewards.removeprefix("  rewards"))
    assert dones.split(maxsplit=1) == ["dones", "[[1], [0]]"]
    assert eval(expected.removeprefix("  expected")) == [[first], [second]]
    assert eval(yours.removeprefix("  yours")) == [[first + 0.5 * second], [second]]


@pytest.mark.parametrize("part", sorted(FUNCTIONS.keys() - {"action_distribution"}))
def test_every_usual_mistake_fails_and_is_named(part):
    for fix, slip in SLIPS[part]:

        def answer(*arguments, slip=slip):
            return slip(*arguments)

        answer.__name__ = part
        assert tttac.check(answer).faults[0].message.startswith(fix)


@pytest.mark.parametrize("part", FUNCTIONS)
def test_the_cases_are_the_same_every_time(part):
    assert repr(cases_of(part)["formula"][:5]) == repr(cases_of(part)["formula"][:5])


@pytest.mark.parametrize("body", ["pass", "return 0", "return rewards", "return 0 * rewards"])
@pytest.mark.parametrize("part", [part for part in FUNCTIONS if "rewards" in FUNCTIONS[part]])
def test_an_empty_or_constant_answer_earns_nothing(part, body):
    assert verdict_on(source_of(part, body)).score == 0


def test_a_file_with_one_function_says_what_was_not_tested():
    verdict = verdict_on(EXERCISES["returns"].reference)
    assert verdict.ok
    assert "Only discounted_returns was tested" in verdict.findings[-1].message
