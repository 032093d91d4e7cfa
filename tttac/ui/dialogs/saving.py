"""Saving an agent or any other file. The user is asked before anything is replaced."""

from collections.abc import Callable
from pathlib import Path

from tttac.evaluation.agents import Agent
from tttac.storage.files import check_writable
from tttac.storage.names import checked_name
from tttac.support.errors import NameTakenError, UserError, printable
from tttac.support.paths import typed_path
from tttac.ui.dialogs.base import Confirm, Prompt
from tttac.ui.dialogs.file_picker import FilePicker
from tttac.ui.panel import Panel, sentence, show_error


def _write_or_ask(
    panel: Panel, name: str, write: Callable[[bool], Path], then: Callable[[Path], object]
) -> None:
    """Call `write(overwrite)` off the UI thread, and ask before it replaces anything."""

    def attempt(overwrite: bool) -> None:
        panel.in_background(
            f"write {name}", lambda _: write(overwrite), then, failed=refused, awaited=True
        )

    def refused(error: UserError) -> None:
        if isinstance(error, NameTakenError):
            panel.ask(Confirm(f"{sentence(error)}. Replace it?", "Replace"), attempt)
        else:
            show_error(panel, error)

    attempt(overwrite=False)


def save_agent(
    panel: Panel, agent: Callable[[], Agent], then: Callable[[Path], object] | None = None
) -> None:
    """Ask for a name, and save. `agent` is called on another thread, so it may be slow."""

    def saved(path: Path) -> None:
        panel.tell(f"Saved as {path.stem}")
        if then:
            then(path)

    def save(name: str) -> None:
        _write_or_ask(panel, name, lambda overwrite: agent().save(name, overwrite), saved)

    panel.ask(
        Prompt("Save as", "", checked_name, "A name may have letters, digits, spaces, - _ and ."),
        save,
    )


def _writable_path(name: str, overwrite: bool) -> Path:
    path = typed_path(name)
    check_writable(path, overwrite)
    return path


def save_file(
    panel: Panel,
    heading: str,
    default_name: str,
    write: Callable[[Path], object],
    note: str = "",
    checked_path: Callable[[str, bool], Path] = _writable_path,
) -> None:
    """Ask for a file name, and write the file. `checked_path` takes a name and `overwrite`."""

    def check_name(name: str) -> None:
        checked_path(name, True)  # The user is asked later whether to replace a file.

    def written(path: Path) -> None:
        panel.tell(f"Wrote {printable(str(path))}")

    def save_as(name: str) -> None:
        def try_to_write(overwrite: bool) -> Path:
            path = checked_path(name, overwrite)
            write(path)
            return path

        _write_or_ask(panel, name, try_to_write, written)

    suffix = Path(default_name).suffix
    panel.ask(FilePicker(heading, [suffix], check_name, note, default_name), save_as)
