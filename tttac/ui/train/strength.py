"""How well the agent plays now, and a sparkline of its loss."""

from collections.abc import Mapping

import numpy as np

from tttac.evaluation.strength_summary import reached_in, strength_percent
from tttac.ui.palette import Palette, ink
from tttac.ui.train.snapshot import RunSnapshot
from tttac.ui.widgets.chart import number
from tttac.ui.widgets.drawing import Drawing, Sheet

_SPARKS = "▁▂▃▄▅▆▇█"
_LABEL_WIDTH = 9


class StrengthPanel(Drawing[RunSnapshot]):
    def draw(self, sheet: Sheet, model: RunSnapshot, palette: Palette) -> None:
        row = model.history.latest
        _draw_bar(sheet, row, palette)
        if "unbeatable_as_x" in row:
            _draw_seats(sheet, row, palette)
        else:
            note = f"an estimate from {row['score_games']:.0f} games"
            sheet.put(0, 1, note, ink(palette.muted))
        if model.losses:
            label = "loss" if model.has_own_loop else "critic loss"
            _draw_sparkline(sheet, 2, label, model.losses, palette)


def _draw_bar(sheet: Sheet, row: Mapping[str, float], palette: Palette) -> None:
    colour = None
    if "optimal" in row:
        label = "optimal"
        figure = f"{row['optimal']:,.0f}/{row['positions']:,.0f}"
    else:
        label = "vs lines"
        figure = f"{row['score_vs_lines']:.0%} ± {row['score_margin']:.0%}"
    if reached_in(row) == "perfect":
        figure += " perfect"
        colour = palette.good
    width = sheet.width - _LABEL_WIDTH - 1 - max(len(figure), 11)
    sheet.put(0, 0, label)
    sheet.bar(_LABEL_WIDTH, 0, width, strength_percent(row) / 100, palette.good, palette.rule)
    sheet.put(sheet.width - len(figure), 0, figure, ink(colour, bold=True))


def _draw_seats(sheet: Sheet, row: Mapping[str, float], palette: Palette) -> None:
    for left, side in ((0, "X"), (19, "O")):
        x = sheet.put(left, 1, f"as {side} ", ink(palette.stone(side), bold=True))
        if row[f"unbeatable_as_{side.lower()}"]:
            sheet.put(x, 1, "unbeatable", ink(palette.background, palette.good, bold=True))
        else:
            sheet.put(x, 1, "beatable", ink(palette.bad))


def _draw_sparkline(
    sheet: Sheet, y: int, label: str, losses: tuple[float, ...], palette: Palette
) -> None:
    """Each bar is the mean loss over an equal part of the run."""
    left = sheet.put(0, y, f"{label} ")
    room_for_figures = 18 if sheet.width >= 44 else 7
    width = sheet.width - left - room_for_figures
    if width < 1:
        return
    means = np.array([part.mean() for part in np.array_split(losses, min(width, len(losses)))])
    heights = means - min(means.min(), 0)  # The loss of a user's own loop may be negative.
    second_highest = np.sort(heights)[-2:][0]
    top = min(heights.max(), 2 * second_highest)  # One spike must not flatten the other bars.
    levels = (len(_SPARKS) * heights / max(top, 1e-12)).clip(max=len(_SPARKS) - 1).astype(int)
    sheet.put(left, y, "".join(_SPARKS[level] for level in levels), ink(palette.accent))
    x = sheet.put(left + width + 1, y, number(means[-1]), ink(bold=True))
    at_first = f" from {number(means[0])}"
    if x + len(at_first) <= sheet.width:
        sheet.put(x, y, at_first, ink(palette.muted))
