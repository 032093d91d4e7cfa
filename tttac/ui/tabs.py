"""The app's tabs. To add one, make its folder and add a line to `TABS`.

The folder `ui/NAME/` holds `tab.py` with a `Pane` called `NameTab`, `tab.tcss` and `help.md`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from tttac.ui.pane import Pane
from tttac.ui.state import Shared


@dataclass(frozen=True)
class TabSpec:
    name: str
    key: str
    exists: Callable[[Shared], bool] = lambda shared: True
    opens_first: Callable[[Shared], bool] = lambda shared: False

    @property
    def title(self) -> str:
        return self.name.title()

    @property
    def label(self) -> str:
        """The title as markup, with its key underlined."""
        if self.name.startswith(self.key):
            return f"[u]{self.title[0]}[/]{self.title[1:]}"
        return f"{self.title} ([u]{self.key}[/])"

    @property
    def stylesheet(self) -> Path:
        return Path(__file__).parent / self.name / "tab.tcss"

    def pane_class(self) -> type[Pane]:
        """Import the tab. That waits until it is first opened, to keep the launch quick."""
        module = import_module(f"tttac.ui.{self.name}.tab")
        pane_class: type[Pane] = getattr(module, f"{self.title}Tab")
        return pane_class


def _has_course(shared: Shared) -> bool:
    return shared.course is not None


TABS = [
    TabSpec("play", "p"),
    TabSpec("train", "t", opens_first=lambda shared: shared.code is not None),
    TabSpec("lab", "l"),
    TabSpec("agents", "a"),
    TabSpec("course", "w", exists=_has_course, opens_first=_has_course),
]
