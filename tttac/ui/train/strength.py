"""How good the agent in training is, and how its critic's loss has fallen."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tttac.evaluation.strength_summary import reached_in, strength_percent
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.chart import number
from tttac.ui.widgets.drawing import Drawing, Sheet

_ENDS = {"win": "won", "draw": "drawn", "loss": "lost"}  # here "loss" is only what training lowers


class StrengthLines(NamedTuple):
    row: Mapping[str, float]
    losses: Sequence[float]
    tally: str  # of the training games, against a fixed opponent


class Strength(Drawing[StrengthLines]):
    def draw(self, sheet: Sheet, model: StrengthLines, palette: Palette) -> None:
        row, muted = model.row, ink(palette.muted)
        perfect = reached_in(row) == "perfect"
        if "optimal" in row:
            label, figure = "optimal", f"{row['optimal']:,.0f}/{row['positions']:,.0f}"
            figure += " perfect" * perfect
        else:
            label, figure = "vs lines", f"{row['score_vs_lines']:.0%} ± {row['score_margin']:.0%}"
        sheet.put(0, 0, label)
        width = sheet.width - 10 - max(len(figure), 11)
        sheet.bar(9, 0, width, strength_percent(row) / 100, palette.good, palette.rule)
        sheet.put(
            sheet.width - len(figure), 0, figure, ink(palette.good if perfect else None, bold=True)
        )
        if sheet.height < 3:
            return
        if "unbeatable_as_x" in row:
            self._seats(sheet, row, palette)
        else:
            sheet.put(0, 1, f"an estimate from {row['score_games']:.0f} games,", muted)
            sheet.put(0, 2, f"at update {row['updates']:,.0f}", muted)
        sheet.put(0, sheet.height - 2, model.tally, muted)
        self._sparkline(sheet, sheet.height - 1, model.losses, palette)

    def _seats(self, sheet: Sheet, row: Mapping[str, float], palette: Palette) -> None:
        ends = _ENDS if "win_vs_random_as_x" in row else {}
        if ends:
            heading = "vs random:".rjust(17) + "".join(f"{word:>8}" for word in ends.values())
            sheet.put(0, 1, heading, ink(palette.muted))
        for y, seat in enumerate("xo", 1 + bool(ends)):
            safe = bool(row[f"unbeatable_as_{seat}"])
            sheet.put(0, y, f"as {seat.upper()}", ink(palette.stone(seat.upper()), bold=True))
            sheet.put(
                5,
                y,
                "unbeatable" if safe else "beatable",
                ink(palette.good if safe else palette.bad),
            )
            sheet.put(17, y, "".join(f"{row[f'{end}_vs_random_as_{seat}']:8.1%}" for end in ends))

    def _sparkline(self, sheet: Sheet, y: int, losses: Sequence[float], palette: Palette) -> None:
        """The whole run, as the means of equal stretches of it."""
        left = sheet.put(0, y, "critic loss ")
        width = sheet.width - left - (18 if sheet.width >= 44 else 7)
        if not losses or width < 1:
            return
        means = np.array([part.mean() for part in np.array_split(losses, min(width, len(losses)))])
        top = min(means.max(), 2 * np.sort(means)[-2:][0])  # one spike must not flatten the rest
        levels = (7.999 * means.clip(max=top) / max(top, 1e-12)).astype(int)
        sheet.put(left, y, "".join("▁▂▃▄▅▆▇█"[level] for level in levels), ink(palette.accent))
        x = sheet.put(left + width + 1, y, number(means[-1]), ink(bold=True))
        if len(span := f" from {number(means[0])}") <= sheet.width - x:
            sheet.put(x, y, span, ink(palette.muted))
