"""Finding and running the user's editor."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tttac.support.errors import UserError
from tttac.ui.course import editor


@pytest.fixture(autouse=True)
def no_editor_is_set(monkeypatch):
    for variable in ("VISUAL", "EDITOR", "TERM_PROGRAM"):
        monkeypatch.delenv(variable, raising=False)


def install(monkeypatch, *programs):
    monkeypatch.setattr("shutil.which", lambda name: name if name in programs else None)


class App:
    def __init__(self):
        self.events = []

    @contextmanager
    def suspend(self):
        self.events.append("left")
        yield
        self.events.append("back")

    def notify(self, message, markup):
        self.events.append(message)


@pytest.mark.parametrize(
    ("platform", "variables", "command"),
    [
        ("linux", {}, ["nano"]),
        ("win32", {}, ["notepad"]),
        ("darwin", {"TERM_PROGRAM": "vscode"}, ["code"]),
        ("linux", {"VISUAL": " code --wait ", "EDITOR": "vi"}, ["code", "--wait"]),
        ("linux", {"VISUAL": "", "EDITOR": "vi -c 'set nu'"}, ["vi", "-c", "set nu"]),
        ("win32", {"EDITOR": "C:/My Tools/ed.exe"}, ["C:/My Tools/ed.exe"]),
        ("win32", {"EDITOR": r'"C:\My Tools\ed.exe" -n'}, ["C:/My Tools/ed.exe", "-n"]),
    ],
)
def test_which_editor_is_chosen(monkeypatch, platform, variables, command):
    install(monkeypatch, "nano", "vi", "notepad", "code", "C:/My Tools/ed.exe")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert editor.editor_command() == command


@pytest.mark.parametrize(
    ("typed", "words"),
    [("", "no editor was found"), ("nono -w", "names 'nono'"), ("vi 'x", "not closed")],
)
def test_a_missing_editor_is_named(monkeypatch, typed, words):
    install(monkeypatch)
    monkeypatch.setenv("EDITOR", typed)
    with pytest.raises(UserError, match=words):
        editor.editor_command()


def test_the_app_comes_back_from_an_editor_that_fails(monkeypatch):
    Path("ed.py").write_text("import sys; open(sys.argv[1], 'w').write('mine'); sys.exit(3)")
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" ed.py')
    app = App()
    with pytest.raises(UserError, match="status 3"):
        editor.edit(app, Path("my file.py"), 1)
    assert Path("my file.py").read_text() == "mine"

    monkeypatch.setattr(editor, "editor_command", lambda: [str(Path("gone").absolute())])
    with pytest.raises(UserError, match="cannot start 'gone'"):
        editor.edit(app, Path("my file.py"), 1)
    assert app.events == ["left", "back"] * 2


def test_a_graphical_editor_leaves_the_app_on_the_screen(monkeypatch):
    install(monkeypatch, "gvim")
    monkeypatch.setenv("EDITOR", "gvim -f")
    started = []
    monkeypatch.setattr("subprocess.Popen", lambda command, **_: started.append(command))
    app = App()
    editor.edit(app, Path("a.py"), 7)
    assert started == [["gvim", "-f", "+7", str(Path("a.py").absolute())]]
    assert "left" not in app.events
