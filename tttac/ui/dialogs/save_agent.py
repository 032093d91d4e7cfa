"""Saving an agent as a profile."""

from collections.abc import Callable
from pathlib import Path

from tttac.evaluation.agents import Agent
from tttac.storage.names import checked_name
from tttac.ui.dialogs.base import Prompt
from tttac.ui.dialogs.saving import write_with_care
from tttac.ui.panel import Panel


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
