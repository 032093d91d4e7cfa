"""Line charts that are drawn with braille characters. Three rows are enough for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.support.colours import blend
from tttac.support.tables import short_count
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet

# A braille character has 4 rows and 2 columns of dots. Each dot adds its bit to the blank one.
_BLANK_BRAILLE = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_ROWS_FOR_X_AXIS = 5
# These are indexes into the palette's series.
GREEN = 2
GREY = 6


class Series(NamedTuple):
    x: NDArray
    y: NDArray
    label: str = ""
    colour: int = 0  # an index into the palette's series
    spread: tuple[NDArray, NDArray] | None = None  # the area between these two is shaded
    tag: str = ""  # It is written on the line, so that lines differ without colour too.


@dataclass(frozen=True)
class Plot:
    title: str
    series: Sequence[Series] = ()
    x_label: str = ""
    markers: Sequence[tuple[float, str]] = ()  # vertical lines, each with a short label
    low: float | None = None  # The y axis includes `low` and `high`.
    high: float | None = None
    cropped: bool = False  # The y axis ends at `low`, and nothing below that is drawn.
    log_x: bool = False
    zoom_top: bool = False  # This stretches the last few percent, which take longest to learn.
    empty: str = "no data yet"


def number(value: float) -> str:
    """The value with two significant digits, in few characters."""
    size = abs(value)
    if 0 < size < 0.001:
        text = f"{size:.0e}".replace("e-0", "e-")
    elif size < 1:
        text = f"{size:.2g}"
    else:
        text = short_count(size)
    return f"−{text}" if value < 0 else text


@dataclass(frozen=True)
class _Axes:
    """The area that the lines are drawn in, and the ranges of values that it covers."""

    plot: Plot
    left: int
    top: int
    width: int
    height: int
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def dot_column(self, x: NDArray | float) -> NDArray:
        scale = np.log1p if self.plot.log_x else np.asarray
        first, last = scale(self.x_range)
        share = (scale(x) - first) / max(last - first, 1e-9)
        return np.asarray(share * (2 * self.width - 1))

    def dot_row(self, y: NDArray | float) -> NDArray:
        low, high = self.y_range
        depth = np.asarray(high - y)
        if self.plot.zoom_top:
            share = np.log1p(10 * depth.clip(min=0)) / np.log1p(10 * (high - low))
        else:
            share = depth / (high - low)
        return np.asarray(share * (4 * self.height - 1))

    def column(self, x: float) -> int:
        return self.left + min(int(self.dot_column(x)) // 2, self.width - 1)


class Chart(Drawing[Plot]):
    def draw(self, sheet: Sheet, model: Plot, palette: Palette) -> None:
        top = _draw_heading(sheet, model, palette)
        lines = [line for line in model.series if np.isfinite(line.y).any()]
        if not lines:
            sheet.put(0, top, model.empty, ink(palette.muted))
            return
        x_range = (min(line.x[0] for line in lines), max(line.x[-1] for line in lines))
        y_range = _y_range(model, lines)
        ticks = _y_ticks(model, y_range, sheet.height // 5)
        left = max(3, *(len(number(tick)) for tick in ticks)) + 1
        height = sheet.height - top
        has_x_axis = height + 1 >= _ROWS_FOR_X_AXIS
        if has_x_axis:
            height -= 1
        axes = _Axes(model, left, top, sheet.width - left, height, x_range, y_range)
        if axes.width < 2 or axes.height < 1:
            return
        _draw_y_axis(sheet, axes, ticks, palette)
        if has_x_axis:
            _draw_x_axis(sheet, axes, palette)
        for x, _label in model.markers:
            for row in range(axes.height):
                sheet.put(axes.column(x), top + row, "┊", ink(palette.accent))
        _draw_lines(sheet, axes, lines, palette)
        _draw_marker_labels(sheet, axes, palette)


def _draw_heading(sheet: Sheet, plot: Plot, palette: Palette) -> int:
    """Draw the title and the legend, and return the first row below them."""
    legend = [(line.label, palette.series[line.colour]) for line in plot.series if line.label]
    if plot.zoom_top:
        legend.append(("zoomed near 100", palette.muted))
    x = sheet.put(0, 0, plot.title, ink(bold=True)) + 2
    y = 0
    for text, colour in legend:
        has_spare_row = y + _ROWS_FOR_X_AXIS < sheet.height
        if x > 2 and x + len(text) > sheet.width and has_spare_row:
            x = 0
            y += 1
        x = sheet.put(x, y, text, ink(colour)) + 2
    return y + 1


def _y_range(plot: Plot, lines: Sequence[Series]) -> tuple[float, float]:
    values = [np.array([plot.low, plot.high], float)]  # None becomes NaN, which is ignored.
    for line in lines:
        values += [line.y, *(line.spread or ())]
    low = float(np.nanmin(np.concatenate(values)))
    high = float(np.nanmax(np.concatenate(values)))
    if plot.cropped and plot.low is not None:
        low = plot.low
    if high - low <= 1e-9:
        high = low + 1
    return low, high


def _y_ticks(plot: Plot, y_range: tuple[float, float], most_inside: int) -> list[float]:
    """The ends of the range, after some round values between them."""
    low, high = y_range
    inside = []
    if plot.zoom_top:
        inside = [tick for tick in (90.0, 99.0) if tick > low]
    elif most_inside > 1:
        smallest_step = (high - low) / most_inside
        decade = 10 ** np.floor(np.log10(smallest_step))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= smallest_step)
        for tick in step * np.arange(np.ceil(low / step + 0.3), high / step - 0.3):
            if np.isclose(tick, float(f"{tick:.2g}")):  # `number` can show it exactly.
                inside.append(float(tick))
    return [*inside, low, high]


def _draw_y_axis(sheet: Sheet, axes: _Axes, ticks: list[float], palette: Palette) -> None:
    labels = {int(axes.dot_row(tick)) // 4: number(tick) for tick in ticks}
    for row in range(axes.height):
        label = labels.get(row, "")
        sheet.put(axes.left - 1 - len(label), axes.top + row, label, ink(palette.muted))
        sheet.put(axes.left - 1, axes.top + row, "┤" if label else "│", ink(palette.rule))


def _draw_x_axis(sheet: Sheet, axes: _Axes, palette: Palette) -> None:
    y = axes.top + axes.height
    muted = ink(palette.muted)
    first, last = map(number, axes.x_range)
    sheet.put(axes.left, y, axes.plot.x_label.center(axes.width), muted)
    sheet.put(axes.left, y, first, muted)
    sheet.put(sheet.width - len(last), y, last, muted)


def _draw_marker_labels(sheet: Sheet, axes: _Axes, palette: Palette) -> None:
    for index, (x, label) in enumerate(axes.plot.markers):
        column = axes.column(x)
        start = column + 1 if column + len(label) < sheet.width else column - len(label)
        row = axes.height - 1 - index % min(axes.height, 2)  # Neighbours take different rows.
        sheet.put(start, axes.top + row, label, ink(palette.accent, bold=True))


def _dot_rows(axes: _Axes, line: Series, y: NDArray) -> NDArray:
    """The row of dots at which `y` lies, for each column of dots."""
    known = np.isfinite(line.y)
    columns = np.arange(2 * axes.width)
    return np.asarray(np.interp(columns, axes.dot_column(line.x[known]), axes.dot_row(y[known])))


def _braille_bits(axes: _Axes, line: Series) -> NDArray:
    """The dots of one line, for each character: (height, width)."""
    y = _dot_rows(axes, line, line.y).round()
    previous_y = np.append(y[0], y[:-1])
    rows = np.arange(4 * axes.height)[:, None]
    # Each column is filled as far as its neighbour's dot, so that a steep line has no gaps.
    dots = (rows >= np.minimum(y, previous_y + 1)) & (rows <= np.maximum(y, previous_y - 1))
    x = axes.dot_column(line.x[np.isfinite(line.y)])
    columns = np.arange(2 * axes.width)
    dots &= (columns >= x[0] - 0.5) & (columns <= x[-1] + 0.5)
    by_character = dots.reshape(axes.height, 4, axes.width, 2)
    return np.asarray((by_character * _DOT_BITS[:, None]).sum((1, 3)))


def _shaded_area(axes: _Axes, line: Series, low: NDArray, high: NDArray) -> NDArray:
    """Whether each character lies between the two curves: (height, width)."""
    bottom = _dot_rows(axes, line, low)[::2] // 4
    top = _dot_rows(axes, line, high)[::2] // 4
    rows = np.arange(axes.height)[:, None]
    return np.asarray((rows >= top) & (rows <= bottom) & (top < bottom))


def _draw_lines(sheet: Sheet, axes: _Axes, lines: Sequence[Series], palette: Palette) -> None:
    shape = (axes.height, axes.width)
    bits = np.zeros(shape, int)
    colours = np.zeros(shape, int)
    shades = np.full(shape, -1)
    for line in lines:
        line_bits = _braille_bits(axes, line)
        bits |= line_bits
        colours[line_bits > 0] = line.colour
        if line.spread:
            shades[_shaded_area(axes, line, *line.spread)] = line.colour

    for row, column in np.argwhere((bits > 0) | (shades >= 0)).tolist():
        background = None
        if shades[row, column] >= 0:
            background = blend(palette.background, palette.series[shades[row, column]], 0.16)
        character = chr(_BLANK_BRAILLE + bits[row, column]) if bits[row, column] else " "
        style = ink(palette.series[colours[row, column]], background)
        sheet.put(axes.left + column, axes.top + row, character, style)

    for index, line in enumerate(lines):
        if line.tag:
            column = (index + 1) * axes.width // (len(lines) + 1)
            dot_row = round(_dot_rows(axes, line, line.y)[2 * column])
            row = min(dot_row // 4, axes.height - 1)
            style = ink(palette.series[line.colour], bold=True)
            sheet.put(axes.left + column, axes.top + row, line.tag, style)
