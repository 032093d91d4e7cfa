"""A few labelled bars."""

from collections.abc import Sequence
from typing import NamedTuple

from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet


class Bar(NamedTuple):
    label: str
    share: float
    figure: str
    stressed: bool = False


class BarList(NamedTuple):
    bars: Sequence[Bar]
    title: str = ""
    notes: Sequence[str] = ()


class Bars(Drawing[BarList]):
    def draw(self, sheet: Sheet, model: BarList, palette: Palette) -> None:
        sheet.put(0, 0, model.title, ink(bold=True))
        left = max(len(bar.label) for bar in model.bars) + 1
        right = sheet.width - max(len(bar.figure) for bar in model.bars)
        for y, bar in enumerate(model.bars, bool(model.title)):
            colour = palette.accent if bar.stressed else palette.good
            sheet.put(0, y, bar.label, ink(bold=bar.stressed))
            sheet.bar(left, y, right - left - 1, bar.share, colour, palette.rule)
            sheet.put(sheet.width - len(bar.figure), y, bar.figure, ink(bold=bar.stressed))
        for y, note in enumerate(model.notes, bool(model.title) + len(model.bars) + 1):
            sheet.put(0, y, note, ink(palette.muted))
