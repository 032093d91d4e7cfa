"""The base of the widgets that place their own characters."""

from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from tttac.ui.palette import DARK, LIGHT, Palette, ink

Model = TypeVar("Model")


def signed(value: float, digits: int = 2) -> str:
    """With a real minus sign, and never "−0.00"."""
    return f"{round(value, digits) + 0.0:+.{digits}f}".replace("-", "−")


class Sheet:
    """A grid of single-width characters. Whatever falls outside it is dropped."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._rows = [[(" ", ink())] * width for _ in range(height)]

    def put(self, x: int, y: int, text: str, style: Style | None = None) -> int:
        """Write text, and give the column after it."""
        if 0 <= y < self.height and x < self.width:
            shown, style = text[max(-x, 0) : self.width - x], style or ink()
            self._rows[y][max(x, 0) : max(x, 0) + len(shown)] = [(char, style) for char in shown]
        return x + len(text)

    def bar(self, x: int, y: int, width: int, share: float, colour: str, track: str) -> None:
        filled = round(width * min(max(share, 0), 1))
        self.put(self.put(x, y, "━" * filled, ink(colour)), y, "┄" * (width - filled), ink(track))

    def strips(self, base: Style) -> list[Strip]:
        return [
            Strip(
                [
                    Segment("".join(map(itemgetter(0), run)), base + style)
                    for style, run in groupby(row, itemgetter(1))
                ],
                self.width,
            )
            for row in self._rows
        ]


class Drawing(Widget, Generic[Model]):
    """Draws one model, again only when the model, the size or the theme changes."""

    model: Model | None = None
    _drawn: tuple[object, list[Strip]] | None = None

    def show(self, model: Model | None) -> None:
        if model is not self.model:
            self.model, self._drawn = model, None
            self.refresh()

    def draw(self, sheet: Sheet, model: Model, palette: Palette) -> None:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        key = self.size, self.app.theme
        if self._drawn is None or self._drawn[0] != key:
            sheet = Sheet(*self.size)
            if self.model is not None:
                self.draw(sheet, self.model, DARK if self.app.current_theme.dark else LIGHT)
            self._drawn = key, sheet.strips(self.rich_style)
        strips = self._drawn[1]
        return strips[y] if y < len(strips) else Strip.blank(self.size.width, self.rich_style)
