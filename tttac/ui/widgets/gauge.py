"""The critic's value from −1 to +1, beside the two exact values it can be held against."""

from typing import NamedTuple

from tttac.game.solvers.proof import Proof
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet, signed
from tttac.ui.widgets.marks import proof_in_words


class Reading(NamedTuple):
    critic: float | None = None
    own_policy: float | None = None
    perfect: Proof | None = None
    gamma: float = 1.0
    note: str = "no critic"  # shown in place of a missing critic
    unknown: str = "not solved"


class Gauge(Drawing[Reading]):
    def draw(self, sheet: Sheet, model: Reading, palette: Palette) -> None:
        muted, squeezed = ink(palette.muted), sheet.height < 5
        left, span = 3, sheet.width - 6 - 6 * squeezed
        span -= 1 - span % 2  # so that zero has a column of its own

        def column(value: float) -> int:
            return left + round((value + 1) / 2 * (span - 1))

        sheet.put(0, 0, "−1", muted)
        sheet.put(left + span + 1, 0, "+1", muted)
        sheet.put(left, 0, "┄" * span, ink(palette.rule))
        sheet.put(column(0), 0, "┼", muted)
        if model.critic is not None:
            colour = palette.good if model.critic > -0.05 else palette.bad
            start, end = sorted((column(0), column(model.critic)))
            sheet.put(start, 0, "━" * (end - start + 1), ink(colour))
            sheet.put(column(model.critic), 0, "●", ink(colour, bold=True))
            if squeezed:
                sheet.put(sheet.width - 5, 0, signed(model.critic), ink(colour, bold=True))
        if squeezed:
            return
        perfect = model.perfect.value(model.gamma) if model.perfect else None
        columns = [column(value) for value in (model.own_policy, perfect) if value is not None]
        if model.own_policy is not None:
            sheet.put(columns[0], 1, "▲", ink(palette.accent))
        if perfect is not None:
            sheet.put(
                columns[-1], 1, "◈" if len(set(columns)) < len(columns) else "◆", ink(palette.x)
            )
        ending = proof_in_words(model.perfect) if model.perfect else ""
        wide = sheet.width >= 40
        rows = (
            ("●", palette.good, "critic", model.critic, "expected return" * wide, model.note),
            ("▲", palette.accent, "its policy", model.own_policy, "exact", model.unknown),
            ("◆", palette.x, "perfect", perfect, ending, model.unknown),
        )
        for y, (symbol, colour, label, value, remark, missing) in enumerate(rows, 2):
            sheet.put(0, y, symbol, ink(colour))
            sheet.put(2, y, label)
            if value is None:
                sheet.put(13, y, missing, muted)
            else:
                sheet.put(sheet.put(13, y, signed(value), ink(bold=True)) + 1, y, remark, muted)
