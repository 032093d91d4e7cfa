"""What every tab can do."""

from importlib.resources import files

from textual.containers import Container

from tttac.ui.panel import Panel
from tttac.ui.state import Shared


class Pane(Container, Panel, can_focus=True):
    def __init__(self, shared: Shared, id: str) -> None:
        super().__init__(id=id)
        self.shared = shared

    def enter(self) -> None:
        """It has come into view."""
        self.screen.set_focus(self)

    def leave(self) -> None:
        """It has gone out of view."""

    def redraw(self) -> None:
        """A preference has changed."""

    def close(self) -> None:
        """The app is quitting."""

    def glossary(self) -> list[tuple[str, str]]:
        """The words on the screen and their meanings: the **term** paragraphs of its .md file."""
        text = files(f"tttac.ui.{self.id}").joinpath("help.md").read_text(encoding="utf-8")
        paragraphs = [" ".join(part.split()).split("**", 2) for part in text.strip().split("\n\n")]
        return [(term, meaning) for _, term, meaning in paragraphs]
