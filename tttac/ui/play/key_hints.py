"""Keys that are named in a panel. A click on one presses it."""

from textual.content import Content
from textual.style import Style

from tttac.ui.widgets.text import KEY, MUTED, PlainLabel, line

_KEY_NAMES = {"left": "←", "right": "→", "escape": "Esc", "enter": "Enter", "equals_sign": "="}


class KeyHints(PlainLabel):
    def on_mount(self) -> None:
        self.auto_links = False  # Textual would draw the hints as links, all in one colour.


def key_hint(key: str, meaning: str) -> Content:
    words = line((_KEY_NAMES.get(key, key), KEY), " ", (meaning, MUTED))
    return words.stylize(Style.from_meta({"@click": f"app.simulate_key('{key}')"}))


def key_hints(*hints: tuple[str, str]) -> Content:
    """Return several keys, each with its meaning, in one row."""
    return Content("  ").join(key_hint(key, meaning) for key, meaning in hints)
