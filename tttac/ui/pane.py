"""The base class of the tabs."""

from importlib.resources import files

from textual.containers import Container

from tttac.ui.panel import Panel
from tttac.ui.state import Shared


class Pane(Container, Panel, can_focus=True):
    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(id=id)
        self.shared = shared

    def enter(self) -> None:
        """Called when the tab comes into view."""
        self.screen.set_focus(self)

    def leave(self) -> None:
        """Called when the tab goes out of view."""

    def redraw(self) -> None:
        """Called when a preference has changed."""

    def close(self) -> None:
        """Called when the app quits, possibly on another thread."""

    def glossary(self) -> list[tuple[str, str]]:
        """The words on the screen and their meanings: the **term** paragraphs of its help.md."""
        text = files(f"tttac.ui.{self.id}").joinpath("help.md").read_text(encoding="utf-8")
        entries = []
        for paragraph in text.strip().split("\n\n"):
            _, term, meaning = paragraph.replace("\n", " ").split("**", 2)
            entries.append((term, meaning))
        return entries
