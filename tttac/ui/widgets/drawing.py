"""The base class of the widgets that draw character by character."""

from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from tttac.ui.palette import Palette, ink, palette_of

Model = TypeVar("Model")


class Sheet:
    """A grid of single-width characters. Whatever is written outside it is dropped."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._rows = [[(" ", ink())] * width for _ in range(height)]

    def put(self, x: int, y: int, text: str, style: Style | None = None) -> int:
        """Write text, and return the column after it."""
        if 0 <= y < self.height and x < self.width:
            style = style or ink()
            start = max(x, 0)
            visible = text[start - x : self.width - x]
            self._rows[y][start : start + len(visible)] = [(char, style) for char in visible]
        return x + len(text)

    def bar(self, x: int, y: int, width: int, share: float, colour: str, track: str) -> None:
        """Draw a progress bar. `track` is the colour of its empty part."""
        filled = round(width * min(max(share, 0), 1))
        x = self.put(x, y, "━" * filled, ink(colour))
        self.put(x, y, "┄" * (width - filled), ink(track))

    def strips(self, base: Style) -> list[Strip]:
        """Return the rows in the form that Textual draws, with one segment for each style."""
        strips = []
        for row in self._rows:
            segments = []
            for style, run in groupby(row, key=itemgetter(1)):
                text = "".join([char for char, _ in run])
                segments.append(Segment(text, base + style))
            strips.append(Strip(segments, self.width))
        return strips


class Drawing(Widget, Generic[Model]):
    """Draws a model. It draws again only when the model, the size or the theme changes."""

    model: Model | None = None
    _strips: list[Strip] | None = None
    _size_and_theme: object = None

    def show(self, model: Model | None) -> None:
        if model is not self.model:
            self.model = model
            self.draw_again()

    def draw_again(self) -> None:
        self._strips = None
        self.refresh()

    def draw(self, sheet: Sheet, model: Model, palette: Palette) -> None:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        size = self.size
        size_and_theme = (size, self.app.theme)
        if self._strips is None or self._size_and_theme != size_and_theme:
            sheet = Sheet(*size)
            if self.model is not None:
                palette = palette_of(self)
                self.draw(sheet, self.model, palette)
            self._strips = sheet.strips(self.rich_style)
            self._size_and_theme = size_and_theme
        if y >= len(self._strips):
            return Strip.blank(size.width, self.rich_style)
        return self._strips[y]
