"""The help screen: what is on the tab, in plain words, and its keys."""

from collections.abc import Sequence
from importlib.resources import files

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content

from tttac.ui.screens.dialogs import Dialog
from tttac.ui.widgets.text import Label, line


def _explanation(tab: str) -> list[Content]:
    """The paragraphs of one tab's section in help.md; each begins with the thing it explains."""
    text = files("tttac.ui").joinpath("help.md").read_text(encoding="utf-8")
    section = text.split(f"# {tab}\n")[1].split("\n# ")[0]
    paragraphs = [" ".join(part.split()).split("**") for part in section.strip().split("\n\n")]
    return [line((term, "bold $primary"), words, "\n") for _, term, words in paragraphs]


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,enter", "finish", show=False)]
    keys_help = "↑↓ scroll · Esc closes"

    def __init__(self, tab: str, bindings: Sequence[Binding]) -> None:
        super().__init__(f"Help: {tab.title()}")
        self._tab, self._listed = tab, bindings

    def contents(self) -> ComposeResult:
        keys = [
            line((f"{self.app.get_key_display(b):>6}  ", "bold $accent"), b.tooltip)
            for b in self._listed
        ]
        first, *rest = _explanation(self._tab)
        with VerticalScroll():
            label = Label()
            label.show(first, *keys, "", *rest)
            yield label
