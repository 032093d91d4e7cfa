"""One real kernel runs every cell of these tests."""

import json
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.helpers import ROOT
from tttac.course.exercises import EXERCISES
from tttac.notebook.course_file import write_notebook


class Kernel:
    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.frames = []
        process_message = client.process_message

        def record(message, *arguments):
            if "display_data" in message["msg_type"]:
                self.frames.append(message["content"]["data"].get("text/html"))
            return process_message(message, *arguments)

        client.process_message = record

    def run(self, source):
        """Return what the cell shows in the end. `frames` has all that it showed on the way."""
        self.frames.clear()
        cells = self.client.nb.cells
        cells.append(new_code_cell(source))
        return self.client.execute_cell(cells[-1], len(cells) - 1).outputs

    def pictures(self, source):
        outputs = self.run(source)
        assert [output for output in outputs if output.output_type == "error"] == []
        pictures = [output.get("data", {}).get("text/html") for output in outputs]
        return [picture for picture in pictures if picture]

    def value(self, expression):
        outputs = self.run(f"print(json.dumps({expression}))")
        return json.loads("".join(output.text for output in outputs))  # One print may be split.


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    client = NotebookClient(new_notebook(), timeout=300, startup_timeout=300, allow_errors=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        patch.setenv("TTTAC_HOME", str(folder / "home"))
        patch.setenv("PYTHONPATH", str(ROOT))
        with client.setup_kernel(cwd=str(folder)):
            kernel = Kernel(client, folder)
            kernel.run("import json, signal, tttac, torch")
            yield kernel


def test_a_run_is_drawn_while_it_learns_and_shown_once_at_the_end(kernel):
    kernel.run("import tttac.notebook.live as live; due = live.LiveOutput.offer")
    kernel.run("live.LiveOutput.offer = lambda self, draw: self.show(draw())")  # Draw every frame.
    (picture,) = kernel.pictures("tttac.train('shown', games=3000)")
    assert "Trained shown" in picture
    live = [frame for frame in kernel.frames if "Training shown:" in frame]
    assert len(set(live)) > 2
    assert all(part in live[-1] for part in ("Policy π", "critic", "Loss"))
    (picture,) = kernel.pictures("run = tttac.train(games=1000)")
    assert "Trained: " in picture
    assert kernel.run("run = tttac.train(games=1000, progress=False)") == []

    kernel.run("""
class Model(torch.nn.Module):
    def __init__(self, board):
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Flatten(), torch.nn.Linear(9, 16), torch.nn.Dropout(), torch.nn.Linear(16, 10)
        )

    def forward(self, boards):
        outputs = self.layers(boards)
        return outputs[:, :-1], outputs[:, -1]

def learned(**settings):
    run = tttac.train(**settings)
    weights = {name: x.tolist() for name, x in run.agent.checkpoint.weights.items()}
    return weights, run.history["optimal"].tolist()

cases = [dict(games=3000), dict(method="textbook", games=5), dict(model=Model, games=3000)]
same = [learned(**case) == learned(**case, progress=False) for case in cases]
live.LiveOutput.offer = due
""")
    assert kernel.value("same") == [True, True, True]


@pytest.mark.parametrize("name", [None, "stopped"])
def test_an_interruption_returns_the_run(kernel, name):
    (picture,) = kernel.pictures(f"""
def interrupt(row):
    if row["updates"] == 3:
        signal.raise_signal(signal.SIGINT)

run = tttac.train({name!r}, games=10**9, callback=interrupt)
""")
    assert "interrupted" in picture
    assert kernel.value("[run.interrupted, run.updates, run.train_seconds > 0]") == [True, 3, True]
    if name:
        assert kernel.value("tttac.load('stopped').checkpoint.counters.updates") == 3


def test_a_mistake_shows_one_sentence_and_the_users_lines(kernel):
    (error,) = kernel.run("x = 1\ntttac.load('hard').analyze('XXX')")
    assert error.ename == "UserError"
    line, sentence = error.traceback
    assert line == "Your cell, line 2:\n    tttac.load('hard').analyze('XXX')"
    assert sentence.endswith(error.evalue)

    (error,) = kernel.run("def loss(batch, settings):\n    return 1 / 0\ntttac.train(loss=loss)")[
        1:
    ]
    call, fault, sentence = error.traceback
    assert call.endswith("tttac.train(loss=loss)")
    assert fault.endswith("return 1 / 0")
    assert "ZeroDivisionError" in sentence


def test_a_bar_is_shown_and_then_gives_way_to_the_result(kernel):
    (picture,) = kernel.pictures("tttac.tournament(['random', 'lines'])")
    assert "Playing" in kernel.frames[0]
    assert "Tournament on 3x3" in picture


def test_the_course_from_its_first_cell_to_the_marks(kernel):
    path, _ = write_notebook(kernel.folder)
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    sources = {cell.id: cell.source for cell in notebook.cells if cell.cell_type == "code"}
    right = EXERCISES["returns"].reference
    sources["returns"] = f"%%exercise 03_returns.py\n{right}"
    sources["returns-train"] = sources["returns-train"].replace(")", ", games=512)")
    sources["td_error"] = sources["td_error"].replace("raise NotImplementedError", "1 / 0")
    sources["hand-in"] = sources["hand-in"].replace('""', '"../Ann Lee"')
    shown = {name: "".join(kernel.pictures(source)) for name, source in sources.items()}

    assert "not begun" in shown["network"]
    assert "once your answer" in shown["network-train"]
    assert "Every check passed" in shown["returns"]
    assert "discounted_returns of 03_returns.py" in shown["returns-train"]
    assert "ZeroDivisionError" in shown["td_error"]
    assert "once your answer" in shown["td_error-train"]
    with zipfile.ZipFile(kernel.folder / "Ann Lee.zip") as archive:
        assert archive.namelist() == [exercise.file_name for exercise in EXERCISES.values()]
        assert archive.read("01_network.py").decode() == EXERCISES["network"].starter

    (picture,) = kernel.pictures("marks = tttac.grade('Ann Lee.zip', '1,3'); marks")
    assert "Marking" in kernel.frames[0]
    assert "Ann Lee" in picture
    assert kernel.value("marks.students[0].score") == 0.5


def test_a_cell_never_loses_work_in_a_file(kernel):
    folder = kernel.folder / "begun"
    folder.mkdir()
    file = folder / "10_gae.py"
    file.write_text("# from the editor\n")
    kernel.run("from tttac.notebook.course import Course\ncourse = Course('begun')")
    kernel.run("course._work.check = lambda exercise: None")  # This saves starting a process.

    assert "is kept" in kernel.pictures(f"%%exercise gae\n{EXERCISES['gae'].starter}")[0]
    assert file.read_text() == "# from the editor\n"
    assert "10_gae.py.1.bak" in kernel.pictures("%%exercise gae\n# first")[0]
    assert kernel.pictures("%%exercise gae\n# second") == []
    assert file.read_text() == "# second\n"
    assert [path.read_text() for path in folder.glob("*.bak")] == ["# from the editor\n"]

    (folder / "answers.zip").write_text("something else")
    (error,) = kernel.run("course.hand_in()")
    assert "another file" in error.evalue
    assert (folder / "answers.zip").read_text() == "something else"
