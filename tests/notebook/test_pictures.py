import pickle
import sys
import traceback
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

import tttac
from tttac.course.checks.verdict import Finding
from tttac.course.marking.results import ExerciseMark, StudentMarks
from tttac.evaluation.tournament.results import Failure
from tttac.experiments.comparison import Trial
from tttac.notebook.chart import Line, chart
from tttac.support.colours import DARK, LIGHT
from tttac.ui.widgets.board import stones
from tttac.ui.widgets.marks import policy_marks

HOSTILE = '<script>"a" & $b$</script><td onclick=c>'


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags = []
        self.attributes = []
        self.texts = []
        self.html = result._repr_html_()
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        if self.lasttag != "style":
            self.texts.append(text)


@pytest.fixture(scope="module")
def trained():
    return tttac.train(games=2000)


def test_an_analysis_shows_its_policy_and_value_in_the_apps_colours():
    analysis = tttac.Analysis("XO./.X./...", [0, 0, 0.25, 0, 0, 0, 0, 0, 0.75], 8, -0.5)
    page = Page(analysis)
    assert {"25%", "75%", "9: 75.0%", "−0.50", "lose in 2"} <= set(page.texts)
    assert f"light-dark({LIGHT.x},{DARK.x})" in page.html


@pytest.mark.parametrize("board", ["3x4", "7x6:4", "3x20:3", "20x20"])
def test_an_analysis_is_drawn_on_any_board(board):
    agent = tttac.load("lines", board)
    rows = ["." * agent.board.columns] * agent.board.rows
    rows[-1] = rows[-1][:-1] + "X"
    page = Page(agent.analyze("/".join(rows)))
    assert agent.board.cell_name(agent.board.cells - 1) in page.texts
    assert "(white)" in "".join(page.texts)
    assert "perfect play" not in page.texts


def test_the_heat_on_wood_is_the_apps():
    policy = np.array([0.6, 0.3, 0.09, 0.01] + [0.0] * 12)
    page = Page(tttac.Analysis("..../..../..../....", policy.tolist(), 0, 0.0))
    in_the_app = {stones._heat(mark) for mark in policy_marks(np.zeros(16), policy).values()}
    assert {value for name, value in page.attributes if name == "fill"} == in_the_app


def test_a_long_list_of_analyses_shows_its_first_boards():
    analyses = tttac.load("random").analyze([".../.../..."] * 100)
    assert isinstance(analyses, list)
    page = Page(analyses)
    assert page.attributes.count(("aria-label", "A 3×3 board")) == 12
    assert "12 of 100 are shown." in page.texts


def test_a_review_shows_the_stones_from_before_its_first_move():
    page = Page(tttac.review("(;GM[4]SZ[4]AB[aa]AW[dd];B[bb];W[cb])", board="4x4"))
    assert {"a1", "d4", "b2", "c2"} <= set(page.texts)


def test_a_review_names_its_mistakes():
    page = Page(tttac.review("5 2 1 9 3 7 8 4 6"))
    assert page.texts.count("blunder") == 4  # two, in each of two tables
    assert any(text.startswith("Turning point") for text in page.texts)


def results_with_hostile_text(trained):
    yield replace(trained, agent=replace(trained.agent, name=HOSTILE))
    yield tttac.Verdict([Finding("runs", False, HOSTILE)])
    trial = Trial(HOSTILE, 0, trained.agent.checkpoint.history)
    yield tttac.Comparison(
        (HOSTILE, "b"), "games", 2000, 1, trials=(trial, replace(trial, arm="b"))
    )
    yield tttac.Comparison((HOSTILE,), "games", 2000, 1)
    played = tttac.tournament(["random", "lines"])
    yield replace(played, agents=[each._replace(name=HOSTILE) for each in played.agents])
    yield replace(played, agents=[], failed=[Failure(HOSTILE, HOSTILE)], ignored=[HOSTILE])
    marks = {"gae": ExerciseMark(0.5, False, HOSTILE, "10_gae.py")}
    yield tttac.Grades([StudentMarks(HOSTILE, marks, None, None, False, [HOSTILE])], [HOSTILE])


def test_a_users_text_stays_text_and_a_prompt_gets_a_few_lines(trained):
    for result in results_with_hostile_text(trained):
        page = Page(result)
        assert HOSTILE in "".join(page.texts)
        assert "script" not in page.tags
        assert "onclick" not in dict(page.attributes)
        assert ("class", "tttac tex2jax_ignore mathjax_ignore") in page.attributes
        assert len(repr(result).splitlines()) < 15
        assert "array(" not in repr(result)


@pytest.mark.parametrize("y", [[], [np.nan], [0.5], [2, 2], [1, np.inf, -3], [1e-9, 2e-9]])
def test_a_chart_takes_any_numbers(y):
    drawn = chart("Loss", [Line("", "red", np.arange(len(y)), np.array(y, float))], "games")
    paths = [element.get("d") for element in ElementTree.fromstring(drawn).iter("path")]
    assert paths
    assert not any("nan" in path or "inf" in path for path in paths)


def test_a_mistake_keeps_only_the_users_frames():
    with pytest.raises(tttac.UserError) as caught:
        tttac.train(board="2x2")
    assert [frame.filename for frame in traceback.extract_tb(caught.tb)] == [__file__]


def test_a_public_call_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(tttac.judge)) is tttac.judge


@pytest.mark.parametrize(
    ("terminals", "progress", "shown"),
    [([], True, False), (["stderr"], True, False), (["stdout", "stderr"], True, True),
     (["stdout", "stderr"], False, False)],
)  # fmt: skip
def test_only_a_terminal_gets_a_bar(terminals, progress, shown, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in terminals:
        monkeypatch.setattr(getattr(sys, name), "isatty", lambda: True)
    tttac.train(games=1000, progress=progress)
    output, errors = capsys.readouterr()
    assert output == ""
    assert "Training" in errors if shown else errors == ""
