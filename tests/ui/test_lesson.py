"""Plays the manual's lesson as it is written."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tttac.experiments import pool
from tttac.experiments.catalogue import EXPERIMENTS

NAMED_KEYS = {"Enter": "enter", "Space": "space", "←": "left", "→": "right", "↑": "up"}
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
    for _ in range(40):
        shown = app.text
        if all(text in shown for text in wanted):
            return
        await app.press(*keys)
        await app.until(lambda shown=shown: app.text != shown)
    pytest.fail(f"{wanted} never came:\n{app.text}")


async def test_the_lesson_can_be_given(launch, monkeypatch):
    monkeypatch.setitem(EXPERIMENTS, "baseline", EXPERIMENTS["baseline"]._replace(games=100))
    page = (ROOT / "docs/lesson.md").read_text(encoding="utf-8")
    steps = list(FILE_OR_ROW.finditer(page))
    rows = page.count("\n|") - 2 * page.count("\n|---")
    assert len(steps) == rows + page.count("```python")  # none is passed over
    with ThreadPoolExecutor(1) as threads:
        monkeypatch.setattr(pool, "on_own_cores", lambda jobs, _: pool.on_executor(jobs, threads))
        async with launch() as app:
            for step in steps:
                if step["file"]:
                    Path(step["file"]).write_text(step["source"], encoding="utf-8")
                else:
                    await follow(app, step["press"], step["look_for"])
