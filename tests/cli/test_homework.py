"""`tttac new`, `tttac check`, and the examples."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from typer.testing import CliRunner

import tttac
from tests.helpers import ROOT
from tttac.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize("kind", ["loss", "model"])
def test_a_starter_passes_its_check_and_learns(kind):
    assert "tttac check mine.py" in run("new", "mine.py", "--kind", kind.upper()).stdout
    assert "tttac check mine.py" in Path("mine.py").read_text(encoding="utf-8")
    assert run("check", "mine.py").exit_code == 0
    trained = tttac.train(code="mine.py", games=8000)
    assert trained.agent.checkpoint.settings.code.description.lower() == kind
    assert trained.history["optimal"][-1] > trained.history["optimal"][0] + 0.03


def test_a_starter_is_of_the_kind_that_it_is_named_after():
    run("new", "My_Policy.py")
    assert tttac.load("My_Policy.py").analyze(".../.../...").move == 4


def test_an_awkward_name_stays_out_of_the_code():
    name = "a ' b.py" if sys.platform == "win32" else 'a """ \\N b.py'
    quote = '"' if sys.platform == "win32" else "'"
    assert f"tttac check {quote}{name}{quote}" in run("new", name).stdout
    assert tttac.check(name).ok


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["mine.py"], "already there"),
        (["mine"], "end in .py"),
        (["absent/other.py"], "cannot write"),
        (["other.py", "--kind", "agent"], "loss"),
    ],
)
def test_a_starter_replaces_nothing(arguments, words):
    Path("mine.py").write_text("my work")
    with pytest.raises(tttac.UserError, match=words):
        run("new", *arguments)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.py": "my work"}


def test_a_wrong_loss_exits_with_1_and_what_it_prints_stays_out_of_the_json():
    text = (ROOT / "examples/loss.py").read_text(encoding="utf-8")
    Path("mine.py").write_text(text.replace("= -batch", "= batch") + "print('hi')", "utf-8")
    done = run("check", "mine.py", "--json")
    verdict = json.loads(done.stdout)
    assert (done.exit_code, verdict["ok"]) == (1, False)
    assert {tuple(finding) for finding in verdict["findings"]} == {("check", "ok", "message")}
    assert "WRONG actor     The minus sign is lost" in run("check", "mine.py").stdout


@pytest.mark.parametrize("name", ["loss.py", "model.py"])
def test_an_example_passes_its_check_and_becomes_unbeatable(name):
    file = ROOT / "examples" / name
    assert tttac.check(file).ok
    assert tttac.train(code=file, until="unbeatable", games=300_000).reached


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", 4)
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute()
    wrong, right, plot, *_ = (cell.outputs[-1] for cell in notebook.cells if "outputs" in cell)
    assert "not detached" in wrong.data["text/plain"]
    assert "WRONG" not in right.data["text/plain"]
    assert "image/png" in plot.data
    assert tttac.load("notebook").evaluate()["optimal"] > 4400
