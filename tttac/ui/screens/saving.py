"""Saving under a name, asking before anything is replaced."""

from collections.abc import Callable
from pathlib import Path

from tttac.errors import NameTakenError
from tttac.learning.checkpoint import Checkpoint
from tttac.profiles import store
from tttac.ui.panel import Panel
from tttac.ui.screens.dialogs import Confirm, Prompt


def save_as(
    pane: Panel, checkpoint: Callable[[], Checkpoint], then: Callable[[Path], object] = str
) -> None:
    def save(name: str, overwrite: bool = False) -> None:
        try:
            path = store.save(name, checkpoint(), overwrite)
        except NameTakenError as error:
            confirm = Confirm(f"{str(error)[0].upper()}{str(error)[1:]}. Replace it?", "Replace")
            pane.call_later(pane.ask, confirm, lambda _: save(name, overwrite=True))
        else:
            pane.tell(f"Saved as {path.stem}")
            then(path)

    pane.app.push_screen(Prompt("Save as", "", save, "Letters, digits, spaces, - _ and ."))
