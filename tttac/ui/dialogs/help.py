"""The help screen: the keys, and then the words on the tab."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content

from tttac.ui.dialogs.base import Dialog
from tttac.ui.widgets.text import KEY, PlainLabel, line

_KEY_WIDTH = 6


class Help(Dialog[None]):
    BINDINGS = [
        Binding("question_mark,enter", "finish", show=False),
        Binding("i", "show_glossary", show=False),
    ]
    keys_help = "↑↓ scroll · i goes to the glossary · Esc closes"

    def __init__(
        self,
        tab: str,
        tab_keys: Sequence[Binding],
        app_keys: Sequence[Binding],
        glossary: Sequence[tuple[str, str]],
    ) -> None:
        super().__init__(f"Help: {tab}")
        self._tab_keys = tab_keys
        self._app_keys = app_keys
        self._glossary = glossary

    def contents(self) -> ComposeResult:
        with VerticalScroll():
            yield self._section("Keys on this tab", self._key_lines(self._tab_keys))
            yield self._section("Keys on every tab", self._key_lines(self._app_keys))
            entries = [line((term, "bold $primary"), meaning) for term, meaning in self._glossary]
            yield self._section("Glossary", Content("\n\n").join(entries)).add_class("glossary")

    def _key_lines(self, bindings: Sequence[Binding]) -> Content:
        lines = []
        for binding in bindings:
            name = self.app.get_key_display(binding).rjust(_KEY_WIDTH)
            lines.append(line((name, KEY), "  ", binding.tooltip))
        return Content("\n").join(lines)

    def _section(self, title: str, text: Content) -> PlainLabel:
        label = PlainLabel(classes="section")
        label.border_title = title
        label.update(text)
        return label

    def action_show_glossary(self) -> None:
        self.query_one(".glossary").scroll_visible(animate=False, top=True)
