"""Labelled line charts in braille dots, legible from three rows up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.support.tables import short_count
from tttac.ui.palette import Palette, blend, ink
from tttac.ui.widgets.drawing import Drawing, Sheet

_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # of a braille character, by row and column


class Series(NamedTuple):
    x: NDArray
    y: NDArray
    label: str = ""
    colour: int = 0
    spread: tuple[NDArray, NDArray] | None = None
    tag: str = ""  # written on the line, to tell it from the others without colour


@dataclass(frozen=True)
class Plot:
    title: str
    series: Sequence[Series] = ()
    x_label: str = ""
    markers: Sequence[tuple[float, str]] = ()  # vertical lines, each with a short label
    low: float | None = None  # the y axis reaches at least this far
    high: float | None = None
    cropped: bool = False  # the axis ends at `low`, and whatever is below it is not drawn
    log_x: bool = False
    zoom_top: bool = False  # for percentages: stretch the last few, where the learning is
    empty: str = "no data yet"


def number(value: float) -> str:
    """Two significant digits, in few characters."""
    size = abs(value)
    text = f"{size:.2g}" if size < 1 else short_count(size)
    if 0 < size < 0.001:
        text = f"{size:.0e}".replace("e-0", "e-")
    return f"−{text}" if value < 0 else text


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round values well inside the range, which `number` spells exactly."""
    least_step = (high - low) / max(most, 1)
    decade = 10 ** np.floor(np.log10(least_step))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least_step)
    inside = step * np.arange(np.ceil(low / step + 0.3), high / step - 0.3)
    return [float(x) for x in inside if most > 1 and np.isclose(x, float(f"{x:.2g}"))]


class Chart(Drawing[Plot]):
    def draw(self, sheet: Sheet, model: Plot, palette: Palette) -> None:
        muted, rule = ink(palette.muted), ink(palette.rule)
        x, top = sheet.put(0, 0, model.title, ink(bold=True)), 0
        labelled = [(line.label, ink(palette.series[line.colour])) for line in model.series]
        for words, style in (*labelled, ("top stretched" if model.zoom_top else "", muted)):
            if words:
                if x and x + 2 + len(words) > sheet.width and top + 5 < sheet.height:
                    x, top = -2, top + 1
                x = sheet.put(x + 2, top, words, style)
        lines = [line for line in model.series if np.isfinite(line.y).any()]
        if not lines:
            sheet.put(0, top + 1, model.empty, muted)
            return
        values = np.concatenate([y for line in lines for y in (line.y, *(line.spread or ()))])
        bounds = np.array([*values, model.low, model.high], float)
        low, high = np.nanmin(bounds), np.nanmax(bounds)
        low = model.low if model.cropped and model.low is not None else low
        high = high if high - low > 1e-9 else low + 1
        first, last = min(line.x[0] for line in lines), max(line.x[-1] for line in lines)
        warp = np.log1p if model.log_x else np.asarray
        has_axis = sheet.height - top >= 5
        ticks = [tick for tick in (90.0, 99.0) if tick > low]
        ticks = [*(ticks if model.zoom_top else _ticks(low, high, sheet.height // 5)), low, high]
        left, top = max(3, *(len(number(tick)) for tick in ticks)) + 1, top + 1
        width, height = sheet.width - left, sheet.height - top - has_axis
        if width < 2 or height < 1:
            return

        def gap(below_top: NDArray) -> NDArray:
            return np.log1p(10 * below_top.clip(0)) if model.zoom_top else below_top

        def across(x: NDArray) -> NDArray:
            return np.asarray(
                (warp(x) - warp(first)) / max(warp(last) - warp(first), 1e-9) * (2 * width - 1)
            )

        def down(y: NDArray) -> NDArray:
            return np.asarray(gap(high - y) / gap(np.array(high - low)) * (4 * height - 1))

        labels = {int(down(np.array(tick))) // 4: number(tick) for tick in ticks}
        for row in range(height):
            label = labels.get(row, "")
            sheet.put(left - 1 - len(label), top + row, label, muted)
            sheet.put(left - 1, top + row, "┤" if label else "│", rule)
        if has_axis:
            sheet.put(left, top + height, model.x_label.center(width), muted)
            sheet.put(left, top + height, number(first), muted)
            sheet.put(sheet.width - len(number(last)), top + height, number(last), muted)
        markers = [
            (left + min(int(across(np.array(at))) // 2, width - 1), x) for at, x in model.markers
        ]
        for column, _ in markers:
            for row in range(height):
                sheet.put(column, top + row, "┊", ink(palette.accent))
        _draw_lines(sheet, left, top, (height, width), lines, across, down, palette)
        for index, (column, label) in enumerate(markers):
            start = column + 1 if column + len(label) < sheet.width else column - len(label)
            row = height - 1 - index % min(height, 2)
            sheet.put(start, top + row, label, ink(palette.accent, bold=True))


def _draw_lines(
    sheet: Sheet,
    left: int,
    top: int,
    size: tuple[int, int],
    lines: Sequence[Series],
    across: Callable[[NDArray], NDArray],
    down: Callable[[NDArray], NDArray],
    palette: Palette,
) -> None:
    height, width = size
    codes, colours, shades = np.zeros(size, int), np.zeros(size, int), np.full(size, -1)
    columns, dot_rows, rows = (
        np.arange(2 * width),
        np.arange(4 * height)[:, None],
        np.arange(height),
    )
    tags = []
    for index, line in enumerate(lines):
        known = np.isfinite(line.y)
        x = across(line.x[known])
        y = np.interp(columns, x, down(line.y[known])).round()
        before = np.append(y[0], y[:-1])
        dots = (dot_rows >= np.minimum(y, before + 1)) & (dot_rows <= np.maximum(y, before - 1))
        dots &= (columns >= x[0] - 0.5) & (columns <= x[-1] + 0.5)
        code = (dots.reshape(height, 4, width, 2) * _DOTS[:, None]).sum((1, 3))
        codes |= code
        colours[code > 0] = line.colour
        if line.spread:
            worst, best = (np.interp(columns[::2], x, down(e[known])) // 4 for e in line.spread)
            shades[(rows[:, None] >= best) & (rows[:, None] <= worst) & (best < worst)] = (
                line.colour
            )
        at = (index + 1) * width // (len(lines) + 1)
        row = min(int(y[2 * at]) // 4, height - 1)
        tags.append((left + at, top + row, line.tag, palette.series[line.colour]))
    for row, column in np.argwhere((codes > 0) | (shades >= 0)).tolist():
        code, shade = int(codes[row, column]), int(shades[row, column])
        paper = blend(palette.background, palette.series[shade], 0.16) if shade >= 0 else None
        style = ink(palette.series[colours[row, column]], paper)
        sheet.put(left + column, top + row, chr(0x2800 + code) if code else " ", style)
    for x_at, y_at, tag, colour in tags:
        sheet.put(x_at, y_at, tag, ink(colour, bold=True))
