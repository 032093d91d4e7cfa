"""Plays the manual's lesson as it is written."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tttac.experiments import pool
from tttac.experiments.catalogue import EXPERIMENTS

NAMED_KEYS = {
    "Enter": "enter",
    "Space": "space",
    "Tab": "tab",
    "←": "left",
    "→": "right",
    "↑": "up",
}
FILE_OR_ROW = re.compile(
    r"^```python\n(?P<source># (?P<file>\S+)\n(?s:.*?))^```"
    r"|^\|(?P<press>[^|\n]*)\| (?P<look_for>`.*?`) \|",
    re.MULTILINE,
)


def quoted_in(cell):
    return [text.replace(r"\|", "|") for text in re.findall("`(.+?)`", cell)]


async def follow(app, press, look_for):
    keys = [
        key for text in quoted_in(press) for key in NAMED_KEYS.get(text, " ".join(text)).split()
    ]
    wanted = quoted_in(look_for)
    if "until" not in press:
        await app.press(*keys)
        await app.sees(*wanted)
        return
    for _ in range(200):
        shown = app.text
        if all(text in shown for text in wanted):
            return
        await app.press(*keys)
        await app.until(lambda shown=shown: app.text != shown)
        await app.pilot.pause()
    pytest.fail(f"{wanted} never came:\n{app.text}")


def check_the_reward(app):
    """The lesson's key moment: a real win, from a real choice, that changes the policy."""
    update = app.pane("train").snapshot.inspected
    move = update.move
    assert move.reward == 1
    assert move.delta > 0
    assert (move.position == 0).sum() > 1
    assert update.after.policy[move.cell, 0] > move.policy[move.cell]


def check_that_the_findings_are_whole(app):
    shown = " ".join(app.text.replace("│", " ").split())
    for finding in app.pane("compare").comparisons["baseline"].comparison.findings:
        assert finding in shown


FURTHER_CHECKS = {"`X won`": check_the_reward, "`Optimal:`": check_that_the_findings_are_whole}


async def test_the_lesson_can_be_given(launch, monkeypatch):
    monkeypatch.setitem(EXPERIMENTS, "baseline", EXPERIMENTS["baseline"]._replace(games=100))
    page = (ROOT / "docs/lesson.md").read_text(encoding="utf-8")
    steps = list(FILE_OR_ROW.finditer(page))
    rows = page.count("\n|") - 2 * page.count("\n|---")
    assert len(steps) == rows + page.count("```python")  # none is passed over
    assert all(text in page for text in FURTHER_CHECKS)
    with ThreadPoolExecutor(1) as threads:
        monkeypatch.setattr(pool, "on_own_cores", lambda jobs, _: pool.on_executor(jobs, threads))
        async with launch() as app:
            for step in steps:
                if step["file"]:
                    Path(step["file"]).write_text(step["source"], encoding="utf-8")
                else:
                    await follow(app, step["press"], step["look_for"])
                    for text, check in FURTHER_CHECKS.items():
                        if text in step["look_for"]:
                            check(app)
