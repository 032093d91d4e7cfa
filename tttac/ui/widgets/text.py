"""Text whose box has a set size. Users' words go in as text, never as markup."""

from collections.abc import Iterable
from pathlib import Path

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from tttac.storage.files import SUFFIX
from tttac.support.errors import printable

Piece = str | tuple[str, str] | Content
MUTED = "$text-muted"


def short_name(name: str, room: int = 16) -> str:
    """An agent's name without its folder. A search always shows."""
    name = printable(Path(name).name.replace(SUFFIX, ""))
    if len(name) <= room:
        return name
    search = name[name.rfind("+") :] if "+" in name[-7:] else ""
    return f"{name[: room - 1 - len(search)]}…{search}"


def side_style(side: str) -> str:
    return "bold $primary" if side == "X" else "bold $secondary"


def line(*pieces: Piece) -> Content:
    return Content.assemble(*pieces)


def switcher(names: Iterable[str], current: str) -> Content:
    """A row of names, with the one in view picked out."""
    return Content("  ").join(
        line((f"[{x}]", "bold $accent") if x == current else (x, MUTED)) for x in names
    )


class Label(Static):
    def __init__(self, text: str = "", id: str | None = None, classes: str = "") -> None:
        super().__init__(text, id=id, classes=classes, markup=False)

    def show(self, *lines: Piece) -> None:
        content = Content("\n").join(map(line, lines))
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content, layout=False)


def entitle(widget: Widget, title: Piece, subtitle: Piece = "") -> None:
    """Set the words in a widget's border."""
    for attribute, words in (("border_title", line(title)), ("border_subtitle", line(subtitle))):
        if (getattr(widget, attribute) or "") != words.markup:
            setattr(widget, attribute, words if words else None)


def matches(wanted: str, text: str) -> bool:
    """Whether a row passes a list's filter: it holds every typed word, in any letter case."""
    return all(word in text.casefold() for word in wanted.casefold().split())
