"""The help screen: what is on the tab, in plain words, and then its keys."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll

from tttac.ui.dialogs.base import Dialog
from tttac.ui.widgets.text import Label, line


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,enter", "finish", show=False)]
    keys_help = "↑↓ scroll · End shows the keys · Esc closes"

    def __init__(
        self, tab: str, glossary: Sequence[tuple[str, str]], bindings: Sequence[Binding]
    ) -> None:
        super().__init__(f"Help: {tab}")
        self._glossary, self._listed = glossary, bindings

    def contents(self) -> ComposeResult:
        words = [line((term, "bold $primary"), meaning, "\n") for term, meaning in self._glossary]
        keys = [
            line((f"{self.app.get_key_display(binding):>6}  ", "bold $accent"), binding.tooltip)
            for binding in self._listed
        ]
        with VerticalScroll():
            label = Label()
            label.show(*words, ("Keys", "bold $primary"), *keys)
            yield label
