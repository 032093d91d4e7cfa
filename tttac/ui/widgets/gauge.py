"""The critic's value on a scale from −1 to +1, beside the two exact values that may be known."""

from typing import NamedTuple

from tttac.evaluation.display import proof_in_words, signed
from tttac.game.solvers.proof import Proof
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet

_SCALE_LEFT = 3  # the column in which the scale begins, after "−1 "
_VALUE_LEFT = 13  # the column in which the legend's numbers begin
_LEGEND_TOP = 2


class Reading(NamedTuple):
    critic: float | None = None
    own_policy: float | None = None  # the exact value of the agent's policy
    perfect: Proof | None = None
    gamma: float = 1.0
    note: str = "no critic"  # shown in place of a missing critic
    unknown: str = ""  # shown in place of a missing exact value; if empty, the row is left out


class Gauge(Drawing[Reading]):
    """With room for only a row or two, it shows the critic alone."""

    def draw(self, sheet: Sheet, model: Reading, palette: Palette) -> None:
        has_legend = sheet.height > _LEGEND_TOP
        length = sheet.width - 2 * _SCALE_LEFT
        if not has_legend:
            length -= len(" +0.00")
        if length % 2 == 0:
            length -= 1  # An odd length gives zero a column of its own.

        muted = ink(palette.muted)
        sheet.put(0, 0, "−1", muted)
        sheet.put(_SCALE_LEFT, 0, "┄" * length, ink(palette.rule))
        sheet.put(_column(0, length), 0, "┼", muted)
        sheet.put(_SCALE_LEFT + length + 1, 0, "+1", muted)
        if model.critic is not None:
            colour = palette.good if model.critic > -0.05 else palette.bad
            start, end = sorted([_column(0, length), _column(model.critic, length)])
            sheet.put(start, 0, "━" * (end - start + 1), ink(colour))
            sheet.put(_column(model.critic, length), 0, "●", ink(colour, bold=True))
            if not has_legend:
                sheet.put(sheet.width - 5, 0, signed(model.critic), ink(colour, bold=True))
        if has_legend:
            _draw_exact_values(sheet, model, length, palette)
            _draw_legend(sheet, model, palette)


def _column(value: float, length: int) -> int:
    return _SCALE_LEFT + round((value + 1) / 2 * (length - 1))


def _draw_exact_values(sheet: Sheet, reading: Reading, length: int, palette: Palette) -> None:
    policy_column = None
    if reading.own_policy is not None:
        policy_column = _column(reading.own_policy, length)
        sheet.put(policy_column, 1, "▲", ink(palette.accent))
    if reading.perfect:
        column = _column(reading.perfect.value(reading.gamma), length)
        sheet.put(column, 1, "◈" if column == policy_column else "◆", ink(palette.x))


def _draw_legend(sheet: Sheet, reading: Reading, palette: Palette) -> None:
    perfect = reading.perfect.value(reading.gamma) if reading.perfect else None
    outcome = proof_in_words(reading.perfect) if reading.perfect else ""
    meaning = "expected return" if sheet.width >= 36 else ""
    rows = [
        ("●", palette.good, "critic", reading.critic, meaning, reading.note),
        ("▲", palette.accent, "its policy", reading.own_policy, "exact", reading.unknown),
        ("◆", palette.x, "perfect", perfect, outcome, reading.unknown),
    ]
    y = _LEGEND_TOP
    for symbol, colour, label, value, remark, placeholder in rows:
        if value is None and not placeholder:
            continue
        sheet.put(0, y, symbol, ink(colour))
        sheet.put(2, y, label)
        if value is None:
            sheet.put(_VALUE_LEFT, y, placeholder, ink(palette.muted))
        else:
            x = sheet.put(_VALUE_LEFT, y, signed(value), ink(bold=True))
            sheet.put(x + 1, y, remark, ink(palette.muted))
        y += 1
