"""Taking results away, as a figure or as CSV."""

from collections.abc import Callable
from pathlib import Path

from tttac.experiments import figures
from tttac.storage.files import check_writable, write_atomically
from tttac.support.paths import typed_path
from tttac.ui.dialogs.base import Prompt
from tttac.ui.dialogs.saving import write_with_care
from tttac.ui.panel import Panel


def _export(
    panel: Panel,
    heading: str,
    usual: str,
    checked: Callable[[str, bool], Path],
    write: Callable[[Path], object],
    note: str,
) -> None:
    def chosen(text: str) -> None:
        def attempt(overwrite: bool) -> Path:
            path = checked(text, overwrite)
            write(path)
            return path

        write_with_care(panel, text, attempt, lambda path: panel.tell(f"Wrote {path}"))

    panel.ask(Prompt(heading, usual, lambda text: checked(text, True), note), chosen)


def export_figure(
    panel: Panel, subject: figures.Subject, stem: str, title: str | None = None
) -> None:
    def draw(path: Path) -> None:
        figures.plot(subject, path, title=title, overwrite=True)

    note = "A .png, .svg or .pdf file"
    _export(panel, "Save a figure", f"{stem}.png", figures.figure_path, draw, note)


def export_csv(panel: Panel, to_csv: Callable[[], str], usual_name: str, note: str) -> None:
    def checked(text: str, overwrite: bool) -> Path:
        check_writable(path := typed_path(text), overwrite)
        return path

    def write(path: Path) -> None:
        write_atomically(path, to_csv().encode())

    _export(panel, "Save as CSV", usual_name, checked, write, note)
