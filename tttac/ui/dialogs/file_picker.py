"""Picking a file from a folder's list, or typing its path."""

# os.path keeps a path as it was typed, and never raises for a folder that may not be read.
# ruff: noqa: PTH112, PTH113, PTH118, PTH119, PTH208

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from textual.binding import Binding

from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path
from tttac.ui.dialogs.menu import Menu

_PARENT = os.pardir + os.sep


def _must_exist(typed: str) -> None:
    if not os.path.isfile(typed_path(typed)):
        raise UserError(f"there is no file {quoted(typed)}")


def _split(typed: str) -> tuple[str, str]:
    """The folder as it was typed, with its last slash, and the name after it."""
    name = os.path.basename(typed)
    return typed.removesuffix(name), name


def _names_in(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """The files with these suffixes, then the folders. A folder's name ends with a slash."""
    path = typed_path(folder or os.curdir)
    try:
        names = sorted(os.listdir(path), key=str.casefold)
    except OSError as error:
        raise UserError(f"cannot list {quoted(folder or path)}: {error.strerror}") from None
    files = []
    folders = []
    for name in names:
        if name.startswith((".", "__")) or not name.isprintable():
            continue
        if os.path.isdir(path / name):
            folders.append(name + os.sep)
        elif name.lower().endswith(suffixes):
            files.append(name)
    return [*files, *folders, _PARENT]


class FilePicker(Menu[str]):
    """Answers with a path as a user would type it, such as `work/mine.py`.

    The list shows the folder that the line names, and the rest of the line filters it. The dialog
    stays open until `accept` takes the path without a UserError. By default the file must exist.
    To ask where a file should be written, give `new_name`, the name that is offered for it.
    """

    BINDINGS = [Binding("tab", "complete", show=False)]
    keys_help = "↑↓ picks · Tab completes · Enter accepts · Esc cancels"

    def __init__(
        self,
        heading: str,
        suffixes: Sequence[str],
        accept: Callable[[str], object] | None = _must_exist,
        note: str = "",
        new_name: str = "",
    ) -> None:
        super().__init__(heading, new_name)
        self.placeholder = f"Pick a file ({', '.join(suffixes)}), or type its path"
        self._suffixes = tuple(suffixes)
        self._accept = accept
        self._note = note
        self._new_name = new_name
        self._folder: str | None = None
        self._entries: list[str] = []

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        folder, _ = _split(self.typed)
        if folder != self._folder:
            self._folder = folder
            self._show([])
            self.in_background(
                "list",
                lambda _: _names_in(folder, self._suffixes),
                self._show,
                failed=self.show_problem,
                awaited=True,
                patience=0.02,
            )

    def _show(self, entries: list[str]) -> None:
        self._entries = entries
        self.show_note(self._note)
        self.fill([name] for name in entries)

    def filter_text(self, typed: str) -> str:
        _, name = _split(typed)
        return "" if name == self._new_name else name

    def is_answer(self, typed: str) -> bool:
        """A whole file name means that file, and never another whose name contains it."""
        _, name = _split(typed)
        if self._new_name:
            return bool(name)
        return name.lower().endswith(self._suffixes)

    def _path_of(self, row: int) -> str:
        folder, _ = _split(self.typed)
        if self._entries[row] != _PARENT:
            return folder + self._entries[row]
        if Path(folder).name in ("", os.pardir) or Path(folder).name.startswith("~"):
            return folder + _PARENT
        return _split(folder[:-1])[0]

    def _type(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def action_complete(self) -> None:
        if self.picked is not None:
            self._type(self._path_of(self.picked))

    def choose(self, row: int | None, typed: str) -> None:
        path = typed if row is None else self._path_of(row)
        if row is not None and self._entries[row].endswith(os.sep):
            self._type(path + self._new_name)
        elif os.path.isdir(typed_path(path)):
            self._type(os.path.join(path, self._new_name))
        else:
            if self._accept:
                self._accept(path)
            self.action_finish(path)
