"""Styled text. A user's words always go in as plain text, never as markup."""

from collections.abc import Iterable
from pathlib import Path

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from tttac.storage.files import SUFFIX
from tttac.support.errors import printable, shortened

Piece = str | tuple[str, str] | Content
MUTED = "$text-muted"
KEY = "bold $accent"


def short_name(name: str, room: int = 16) -> str:
    """An agent's name without its folder. A search budget such as +400 is never cut off."""
    name = printable(Path(name).name.replace(SUFFIX, ""))
    budget = ""
    if "+" in name[-7:]:
        budget = name[name.rfind("+") :]
    return shortened(name, room, keep_end=len(budget))


def short_path(name: str, room: int = 32) -> str:
    """A name that may be a path. Its start is cut off, because its end tells it from others."""
    return shortened(printable(name), room, keep_end=room - 1)


def side_style(side: str) -> str:
    return "bold $primary" if side == "X" else "bold $secondary"


def line(*pieces: Piece) -> Content:
    return Content.assemble(*pieces)


def switcher(names: Iterable[str], current: str) -> Content:
    """A row of names, with the one in view picked out."""
    labels = []
    for name in names:
        if name == current:
            labels.append(line((f"[{name}]", "bold $accent")))
        else:
            labels.append(line((name, MUTED)))
    return Content("  ").join(labels)


class PlainLabel(Static):
    def __init__(self, text: str = "", id: str | None = None, classes: str = "") -> None:
        super().__init__(text, id=id, classes=classes, markup=False)

    def show(self, *lines: Piece) -> None:
        """Replace the text without a new layout, which is slow. The label must have a set size."""
        content = Content("\n").join(map(line, lines))
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content, layout=False)


def set_border_text(widget: Widget, title: Piece, subtitle: Piece = "") -> None:
    """Set the text in a widget's border. Setting the same text again would repaint the widget."""
    title = line(title)
    subtitle = line(subtitle)
    if title.markup != (widget.border_title or ""):
        widget.border_title = title or None
    if subtitle.markup != (widget.border_subtitle or ""):
        widget.border_subtitle = subtitle or None


def matches(wanted: str, text: str) -> bool:
    """Whether a row passes a list's filter: it holds every typed word, in any letter case."""
    return all(word in text.casefold() for word in wanted.casefold().split())
