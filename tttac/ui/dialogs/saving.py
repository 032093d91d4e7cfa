"""Saving an agent or any other file. The user is asked before anything is replaced."""

from collections.abc import Callable
from pathlib import Path

from tttac.evaluation.agents import Agent
from tttac.storage.names import checked_name
from tttac.support.errors import NameTakenError, UserError
from tttac.ui.dialogs.base import Confirm, Prompt
from tttac.ui.panel import Panel, sentence, show_error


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


def save_agent(
    panel: Panel, agent: Callable[[], Agent], then: Callable[[Path], object] | None = None
) -> None:
    """Ask for a name, and save. `agent` is called on another thread, so it may be slow."""

    def saved(path: Path) -> None:
        panel.tell(f"Saved as {path.stem}")
        if then:
            then(path)

    def save(name: str) -> None:
        write_with_care(panel, name, lambda overwrite: agent().save(name, overwrite), saved)

    panel.ask(
        Prompt("Save as", "", checked_name, "A name may have letters, digits, spaces, - _ and ."),
        save,
    )
