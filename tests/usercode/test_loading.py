import os
import sys
import threading

import pytest

from tttac.support.errors import UserCodeError, UserError
from tttac.support.paths import typed_path
from tttac.usercode import UserCode, run_file


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_an_edit_within_the_same_second_is_seen_in_the_file_and_in_its_sibling(tmp_path):
    for number in (1, 2):
        (tmp_path / "helper.py").write_text(f"N = {number}")
        (tmp_path / "mine.py").write_text(f"import helper\nN = helper.N, {number}")
        for file in tmp_path.glob("*.py"):
            os.utime(file, (0, 0))
        assert (number, number) == run_file(tmp_path / "mine.py").N
    assert not (tmp_path / "__pycache__").exists()


def test_a_neighbour_that_a_function_imports_is_reloaded_too(tmp_path):
    (tmp_path / "mine.py").write_text("def f():\n import late\n return late.N")
    for number in (1, 22):
        (tmp_path / "late.py").write_text(f"N = {number}")
        function = run_file(tmp_path / "mine.py").f
        with UserCode("f", function):
            assert function() == number


def test_a_file_saved_on_windows_with_a_dataclass_runs_but_not_as_main(tmp_path):
    lines = [
        "from __future__ import annotations",
        "import dataclasses",
        "@dataclasses.dataclass",
        "class A:",
        "    x: int = 3",
        "assert __name__ != '__main__'",
    ]
    (tmp_path / "my file.py").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert run_file(f" {tmp_path}/my file.py ").A().x == 3


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("x = 1\n1 / 0", "mine.py, line 2: ZeroDivisionError: division by zero"),
        ("x = 1\n\ndef f(:", "mine.py, line 3: SyntaxError"),
        ("import sys\nsys.exit(3)", r"mine.py, line 2: it called exit\(3\)"),
        ("import json\njson.loads('')", "mine.py, line 2: JSONDecodeError"),
        ("import tttac\ntttac.load('nobody')", "mine.py, line 2: UserError: unknown agent"),
        ("raise ValueError('a\\nb\\x1b')", r"ValueError: 'a b\\x1b'"),
        ("\0", "null bytes"),
    ],
)
def test_a_failure_names_the_users_line(tmp_path, source, said):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(UserCodeError, match=said):
        run_file(tmp_path / "mine.py")


def test_ctrl_c_passes_through():
    with pytest.raises(KeyboardInterrupt), UserCode():
        raise KeyboardInterrupt


def test_prints_go_to_standard_error_even_when_threads_overlap(capsys):
    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with UserCode():
            entered.set()
            may_leave.wait()
            print("second")

    thread = threading.Thread(target=other)
    with UserCode():
        thread.start()
        entered.wait()
        print("first")
    may_leave.set()
    thread.join()
    print("result")
    assert capsys.readouterr() == ("result\n", "first\nsecond\n")


IMPOSSIBLE_HERE = ["what?.csv"] if sys.platform == "win32" else ["\ud800", "x" * 5000]


@pytest.mark.parametrize("typed", [*IMPOSSIBLE_HERE, "~nobody-here/x", "a\0b", " ", 3, None])
def test_a_path_that_cannot_be_is_refused(typed):
    with pytest.raises(UserError, match="path"):
        typed_path(typed)


def test_a_path_is_expanded(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert typed_path(" ~/a.csv\n") == typed_path("a.csv") == tmp_path / "a.csv"
    assert typed_path("./~a") == tmp_path / "~a"
