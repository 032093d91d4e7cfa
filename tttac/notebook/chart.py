"""A line chart as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.notebook import markup
from tttac.notebook.markup import Html, coloured, disc, label, stroke, svg, tag
from tttac.support.tables import short_count

_LEFT = 42  # The four margins, in pixels.
_RIGHT = 16
_TOP = 8
_BOTTOM = 20


class Line(NamedTuple):
    name: str  # If this is empty, the legend leaves the line out.
    colour: str
    x: NDArray
    y: NDArray  # NaN where nothing was measured
    band: tuple[NDArray, NDArray] | None = None  # the lowest and the highest y
    dots: Sequence[int] = ()  # The points at these indexes are marked as mistakes.


@dataclass(frozen=True)
class _Axis:
    """A range of values, and the pixels at which its two ends are drawn."""

    low: float
    high: float
    start: int
    end: int

    def pixels(self, values: NDArray | float) -> NDArray:
        shares = (np.asarray(values) - self.low) / (self.high - self.low)
        return np.asarray(self.start + shares * (self.end - self.start))

    def ticks(self, least_step: float = 0) -> list[float]:
        """About four round values."""
        rough_step = max((self.high - self.low) / 5, least_step)
        power = 10.0 ** math.floor(math.log10(rough_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough_step)
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [multiple * step for multiple in multiples]


def chart(
    title: str,
    lines: Sequence[Line],
    unit: str,
    *,
    low: float | None = None,
    high: float | None = None,
    size: tuple[int, int] = (400, 150),
) -> Html:
    """`unit` is that of the x axis. `low` and `high` fix the ends of the y axis."""
    width, height = size
    all_y = np.concatenate([np.ravel(line.band or line.y) for line in lines])
    all_y = all_y[np.isfinite(all_y)]
    if low is None:
        low = float(all_y.min()) if all_y.size else 0.0
    if high is None:
        high = float(all_y.max(initial=low))
    if high - low < 1e-6:
        high = low + 1
    last_x = max(float(line.x.max(initial=0)) for line in lines)
    x_axis = _Axis(0, last_x or 1, _LEFT, width - _RIGHT)
    y_axis = _Axis(low, high, height - _BOTTOM, _TOP)

    parts = []
    for tick in y_axis.ticks():
        y = float(y_axis.pixels(tick))
        parts.append(stroke(f"M{x_axis.start} {y:.1f}H{x_axis.end}", markup.CELL))
        parts.append(label(_LEFT - 6, y, f"{tick:g}".replace("-", "−"), anchor="end"))
    for tick in x_axis.ticks(least_step=0 if unit == "seconds" else 1):
        text = _tick_text(tick) if tick else f"0 {unit}"
        parts.append(label(float(x_axis.pixels(tick)), height - 8, text))
    bands = [_band(line, x_axis, y_axis) for line in lines]
    curves = [_curve(line, x_axis, y_axis) for line in lines]
    # An inner picture cuts off whatever is below `low`.
    parts.append(tag("svg", *bands, *curves, width=width, height=y_axis.start + 1))
    for line in lines:
        for index in line.dots:
            x = float(x_axis.pixels(line.x[index]))
            parts.append(disc(x, float(y_axis.pixels(line.y[index])), 4.5, markup.BAD))

    legend = [coloured(f"━ {line.name}", line.colour) for line in lines if line.name]
    caption = tag("div", tag("b", title), *legend, class_="row", style="gap:0 14px")
    return tag("div", caption, svg(width, height, "A chart", *parts), style=f"max-width:{width}px")


def _tick_text(value: float) -> str:
    return f"{value:g}" if value < 1000 else short_count(value).replace(".0", "")


def _points(x: NDArray, y: NDArray, x_axis: _Axis, y_axis: _Axis) -> list[str]:
    known = np.isfinite(y)
    pixels = zip(x_axis.pixels(x[known]).tolist(), y_axis.pixels(y[known]).tolist(), strict=True)
    return [f"{left:.1f} {top:.1f}" for left, top in pixels]


def _band(line: Line, x_axis: _Axis, y_axis: _Axis) -> Html:
    if line.band is None:
        return Html()
    lower, upper = (_points(line.x, edge, x_axis, y_axis) for edge in line.band)
    outline = "L".join([*lower, *reversed(upper)])
    return tag("path", d=f"M{outline}z", style=f"fill:{line.colour};opacity:0.16")


def _curve(line: Line, x_axis: _Axis, y_axis: _Axis) -> Html:
    points = _points(line.x, line.y, x_axis, y_axis)
    if not points:
        return Html()
    # The first point is repeated, so that a single point shows as a dot.
    return stroke(f"M{points[0]}L{'L'.join(points)}", line.colour, 2)
