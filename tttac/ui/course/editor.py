"""Opening a file in the user's own editor."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from textual.app import App, SuspendNotSupported

from tttac.support.errors import UserError, quoted

# These open a window of their own, so the app stays on the screen and checks each save.
_GRAPHICAL = {
    *("code", "code-insiders", "codium", "cursor", "zed", "subl", "sublime_text", "pycharm"),
    *("idle", "thonny", "spyder", "gvim", "mvim", "gedit", "gnome-text-editor", "kate", "kwrite"),
    *("geany", "mousepad", "pluma", "xed", "notepad", "notepad++", "open", "mate", "bbedit"),
}
_TAKE_A_LINE_NUMBER = {"nano", "pico", "micro", "vi", "vim", "nvim", "gvim", "emacs"}
_ADVICE = "Open the file in any editor: each save is checked here"


def editor_command() -> list[str]:
    """The program and its arguments, from $VISUAL or $EDITOR, or else a usual editor."""
    for variable in ("VISUAL", "EDITOR"):
        if typed := os.environ.get(variable, "").strip():
            return _command_in(variable, typed)
    usual = ["notepad"] if sys.platform == "win32" else ["nano", "micro", "vim", "vi"]
    if os.environ.get("TERM_PROGRAM") == "vscode":
        usual.insert(0, "code")
    for name in usual:
        if program := shutil.which(name):
            return [program]
    raise UserError(f"no editor was found, and EDITOR is not set. {_ADVICE}")


def _command_in(variable: str, typed: str) -> list[str]:
    if program := shutil.which(typed):  # A path may have spaces and no quotes.
        return [program]
    if sys.platform == "win32":
        typed = typed.replace("\\", "/")  # shlex would remove the backslashes.
    try:
        name, *arguments = shlex.split(typed)
    except ValueError:
        raise UserError(f"{variable} has a quote that is not closed: {quoted(typed)}") from None
    if name.startswith("~/"):
        name = str(Path(name).expanduser())
    program = shutil.which(name)
    if program is None:
        raise UserError(f"{variable} names {quoted(name)}, which was not found. {_ADVICE}")
    return [program, *arguments]


def edit(app: App[object], file: Path, line: int) -> None:
    """Open the file at that line. An editor in this terminal has the screen until it ends."""
    command = editor_command()
    name = Path(command[0]).stem.lower()
    if name in _TAKE_A_LINE_NUMBER:
        command.append(f"+{line}")
    command.append(str(file.absolute()))
    try:
        if name in _GRAPHICAL:
            _start_in_a_window(command)
            app.notify(f"Opening it in {name}. Each save is checked here.", markup=False)
        else:
            _run_in_the_terminal(app, command)
    except OSError as error:
        raise UserError(f"cannot start {quoted(name)}: {error.strerror}. {_ADVICE}") from None
    except SuspendNotSupported:
        raise UserError(f"this terminal cannot run {quoted(name)}. {_ADVICE}") from None


def _start_in_a_window(command: list[str]) -> None:
    """It gets a session of its own, so that closing the terminal loses no unsaved work."""
    nothing = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


def _run_in_the_terminal(app: App[object], command: list[str]) -> None:
    outcome: int | OSError
    with app.suspend():  # It does not bring the app back after an exception.
        # Ctrl+C in the editor reaches this process too, and must not end the app.
        handler = signal.signal(signal.SIGINT, lambda number, frame: None)
        try:
            print("tttac comes back when you close the editor.", flush=True)
            outcome = subprocess.call(command, stdout=sys.__stdout__, stderr=sys.__stdout__)
        except OSError as error:
            outcome = error
        finally:
            signal.signal(signal.SIGINT, handler)
    if isinstance(outcome, OSError):
        raise outcome
    if outcome != 0:
        raise UserError(f"{Path(command[0]).name} ended with the status {outcome}")
