import base64
import hashlib
import json
import zipfile
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from tttac import UserError
from tttac.cli.main import app
from tttac.course.exercises import EXERCISES
from tttac.notebook import course_file
from tttac.notebook.course_file import write_notebook
from tttac.notebook.wheel import WHEEL_NAME


@pytest.fixture
def no_wheel(monkeypatch):
    monkeypatch.setattr(course_file, "wheel", bytes)


def test_the_notebook_begins_from_the_students_files_and_is_never_replaced(no_wheel):
    Path("work").mkdir()
    Path("work/ann_10_gae.py").write_bytes(b"# mine\r\n")
    path, is_new = write_notebook("work")
    sources = {cell.id: cell.source for cell in nbformat.read(path, 4).cells}
    assert is_new
    assert sources["gae"] == "%%exercise 10_gae.py\n# mine"
    assert sources["ppo"] == f"%%exercise 13_ppo.py\n{EXERCISES['ppo'].starter.rstrip()}"
    assert sources["ppo-hints"].endswith("</details>" * len(EXERCISES["ppo"].hints))

    path.write_text("my work")
    assert write_notebook("work") == (path, False)
    assert path.read_text() == "my work"


def test_the_command_says_what_it_wrote(no_wheel):
    assert "Wrote work" in CliRunner().invoke(app, ["course", "work", "--notebook"]).stdout
    again = CliRunner().invoke(app, ["course", "work", "--notebook", "--json"])
    answer = json.loads(again.stdout)
    assert answer["new"] is False
    assert set(Path("work").absolute().iterdir()) == {
        Path(answer["notebook"]),
        Path(answer["wheel"]),
    }


def test_a_file_is_refused_as_the_folder():
    Path("work").write_text("")
    with pytest.raises(UserError, match="is a file"):
        write_notebook("work")


def test_the_wheel_holds_the_whole_package():
    path, _ = write_notebook("new/work")
    with zipfile.ZipFile(path.with_name(WHEEL_NAME)) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    info = {Path(name).name: data for name, data in contents.items() if ".dist-info/" in name}
    assert b"Requires-Dist: torch" in info["METADATA"]
    assert "tttac/course/exercises/hints.toml" in contents
    assert "tttac/storage/bundled/3x3-hard.safetensors" in contents
    assert not any(name.endswith(".pyc") for name in contents)

    record = [line.split(",") for line in info["RECORD"].decode().splitlines()]
    assert [name for name, _, _ in record] == list(contents)
    for name, digest, _ in record[:-1]:
        written = base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
        assert written == hashlib.sha256(contents[name]).digest()
