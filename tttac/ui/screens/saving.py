"""Saving under a name, asking before anything is replaced."""

from collections.abc import Callable
from pathlib import Path

from tttac.agent.table import TablePlayer
from tttac.errors import NameTakenError, UserError
from tttac.learning.checkpoint import Checkpoint
from tttac.profiles import store
from tttac.profiles.names import checked_name
from tttac.ui.guard import sentence, show_error
from tttac.ui.panel import Panel
from tttac.ui.screens.dialogs import Confirm, Prompt


def write_with_care(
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


def save_as(
    panel: Panel,
    checkpoint: Callable[[], Checkpoint | TablePlayer],
    then: Callable[[Path], object] = str,
) -> None:
    """Ask for a name, and save what `checkpoint` gives."""

    def saved(path: Path) -> None:
        panel.tell(f"Saved as {path.stem}")
        then(path)

    def save(name: str) -> None:
        write_with_care(
            panel, name, lambda overwrite: store.save(name, checkpoint(), overwrite), saved
        )

    note = "Letters, digits, spaces, - _ and ."
    panel.ask(Prompt("Save as", "", checked_name, note), save)
