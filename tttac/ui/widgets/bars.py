"""A few labelled horizontal bars."""

from collections.abc import Sequence
from typing import NamedTuple

from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet


class Bar(NamedTuple):
    label: str
    share: float  # its length, from 0 to 1
    figure: str
    stressed: bool = False


class BarList(NamedTuple):
    bars: Sequence[Bar]
    title: str = ""
    notes: Sequence[str] = ()


class Bars(Drawing[BarList]):
    def draw(self, sheet: Sheet, model: BarList, palette: Palette) -> None:
        sheet.put(0, 0, model.title, ink(bold=True))
        top = 1 if model.title else 0
        left = max(len(bar.label) for bar in model.bars) + 1
        right = sheet.width - max(len(bar.figure) for bar in model.bars)
        for y, bar in enumerate(model.bars, top):
            colour = palette.accent if bar.stressed else palette.good
            style = ink(bold=bar.stressed)
            sheet.put(0, y, bar.label, style)
            sheet.bar(left, y, right - left - 1, bar.share, colour, palette.rule)
            sheet.put(sheet.width - len(bar.figure), y, bar.figure, style)
        for y, note in enumerate(model.notes, top + len(model.bars) + 1):
            sheet.put(0, y, note, ink(palette.muted))
