"""Saving results as a figure or as a CSV file."""

from collections.abc import Callable
from pathlib import Path

from tttac.experiments import figures
from tttac.storage.files import check_writable, write_atomically
from tttac.support.paths import typed_path
from tttac.ui.dialogs.file_picker import FilePicker
from tttac.ui.dialogs.saving import write_with_care
from tttac.ui.panel import Panel


def _export(
    panel: Panel,
    heading: str,
    default_name: str,
    note: str,
    checked_path: Callable[[str, bool], Path],
    write: Callable[[Path], object],
) -> None:
    """Ask for a file name, and write the file. `checked_path` takes a name and `overwrite`."""

    def check_name(name: str) -> None:
        checked_path(name, True)  # The user is asked later whether to replace a file.

    def save_as(name: str) -> None:
        def try_to_write(overwrite: bool) -> Path:
            path = checked_path(name, overwrite)
            write(path)
            return path

        write_with_care(panel, name, try_to_write, lambda path: panel.tell(f"Wrote {path}"))

    suffix = Path(default_name).suffix
    panel.ask(FilePicker(heading, [suffix], check_name, note, default_name), save_as)


def export_figure(
    panel: Panel, subject: figures.Subject, stem: str, title: str | None = None
) -> None:
    def write(path: Path) -> None:
        figures.plot(subject, path, title=title, overwrite=True)

    note = "A .png, .svg or .pdf file"
    _export(panel, "Save a figure", f"{stem}.png", note, figures.figure_path, write)


def export_csv(panel: Panel, to_csv: Callable[[], str], default_name: str, note: str) -> None:
    def checked_path(name: str, overwrite: bool) -> Path:
        path = typed_path(name)
        check_writable(path, overwrite)
        return path

    def write(path: Path) -> None:
        write_atomically(path, to_csv().encode())

    _export(panel, "Save as CSV", default_name, note, checked_path, write)
