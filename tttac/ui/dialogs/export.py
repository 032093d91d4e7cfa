"""Saving results as a figure or as a CSV file."""

from collections.abc import Callable
from pathlib import Path

from tttac.experiments import figures
from tttac.storage.files import write_atomically
from tttac.ui.dialogs.saving import save_file
from tttac.ui.panel import Panel


def export_figure(
    panel: Panel, subject: figures.Subject, stem: str, title: str | None = None
) -> None:
    def write(path: Path) -> None:
        figures.plot(subject, path, title=title, overwrite=True)

    note = "A .png, .svg or .pdf file"
    save_file(panel, "Save a figure", f"{stem}.png", write, note, figures.figure_path)


def export_csv(panel: Panel, to_csv: Callable[[], str], default_name: str, note: str) -> None:
    def write(path: Path) -> None:
        write_atomically(path, to_csv().encode())

    save_file(panel, "Save as CSV", default_name, write, note)
