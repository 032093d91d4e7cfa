"""Builds the wheel from the tracked files, installs it in a new environment, and uses it there."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pexpect

ROOT = Path(__file__).parents[1]

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    environment = os.environ | {"TTTAC_HOME": str(folder / "home"), "TERM": "xterm-256color"}

    def run(*command):
        return subprocess.run(
            command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    for file in run("git", "-C", ROOT, "ls-files").splitlines():
        (folder / "source" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, folder / "source" / file)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./source")
    run(sys.executable, "-m", "venv", "new")
    python, tttac = folder / "new/bin/python", folder / "new/bin/tttac"
    run(
        python,
        "-m",
        "pip",
        "install",
        "--quiet",
        "-c",
        ROOT / "constraints.txt",
        *folder.glob("*.whl"),
    )

    assert list(folder.glob("new/lib/*/site-packages/tttac/py.typed"))
    assert "perfect" in run(tttac, "train", "fresh", "--until", "perfect")
    assert "Score" in run(python, "-m", "tttac", "eval", "hard", "--board", "6x6:4")
    assert "level10" in run(tttac, "eval", "level10", "--against", "level1", "--games", "2")
    assert "13_ppo.py" in run(tttac, "course", "class/ann", "--json")
    assert "untouched" in run(tttac, "grade", "class", "--json")
    app = pexpect.spawn(str(tttac), cwd=folder, env=environment, encoding="utf-8")
    for expected, key in (
        ("Your move", "i5"),
        ("Last: O", "t"),
        ("running", "?"),
        ("Help: Train", "q"),
    ):
        app.expect_exact(expected)
        app.send(key)
    app.expect(pexpect.EOF)
    assert app.wait() == 0
print("The wheel installs, plays, trains and marks.")
