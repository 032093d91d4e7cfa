"""Saving an agent as a profile."""

from collections.abc import Callable
from pathlib import Path

from tttac.api.agents import Agent
from tttac.profiles.names import checked_name
from tttac.ui.panel import Panel
from tttac.ui.screens.dialogs import Prompt
from tttac.ui.screens.saving import write_with_care


def save_agent(
    panel: Panel, agent: Callable[[], Agent], then: Callable[[Path], object] = str
) -> None:
    """Ask for a name. `agent` is called off the UI thread, so it may wait."""

    def saved(path: Path) -> None:
        panel.tell(f"Saved as {path.stem}")
        then(path)

    def save(name: str) -> None:
        write_with_care(panel, name, lambda overwrite: agent().save(name, overwrite), saved)

    panel.ask(Prompt("Save as", "", checked_name, "Letters, digits, spaces, - _ and ."), save)
