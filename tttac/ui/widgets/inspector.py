"""One real update, walked through with its own numbers."""

import textwrap
from typing import NamedTuple

from tttac.agent.player import Opinion
from tttac.game.arrays import Host
from tttac.game.notation import mover, spell_position
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition
from tttac.ui.palette import Palette, ink
from tttac.ui.widgets.drawing import Drawing, Sheet, signed


class Update(NamedTuple):
    settings: Settings
    transition: Transition | None
    after: Opinion | None  # of the transition's position, once the update was made
    numpad: bool = False


def _terms(settings: Settings) -> tuple[str, str]:
    """What the critic estimated, and what it bootstrapped from."""
    estimate = "Q(s,a)" if settings.method.startswith("q-") else "V(s)"
    return estimate, "max Q(s′)" if settings.method == "q-learning" else "V(s′)"


def _weight_name(settings: Settings) -> str:
    if settings.method == "reinforce":
        return "G" if settings.baseline == "none" else "G − b"
    if settings.method == "q-critic":
        return "Q − V"
    return "δ" if settings.steps == 1 and settings.lam is None else "advantage"


def _moral(settings: Settings, move: Transition) -> str:
    weight = _weight_name(settings)
    if settings.method == "q-learning":
        return "There is no actor: Q(s,a) moves toward its target, and π is ε-greedy on Q."
    verdict = "better" if move.mean_weight > 0 else "worse"
    push = f"so π(a|s) is pushed {'up' if move.mean_weight > 0 else 'down'}"
    others = (
        "The critic's step moves it too." if settings.batch == 1 else "Other moves push on it too."
    )
    return f"{'Mean ' * (move.copies > 1)}{weight} says {verdict} than expected, {push}. {others}"


class Inspector(Drawing[Update]):
    def draw(self, sheet: Sheet, model: Update, palette: Palette) -> None:
        move, settings, muted = model.transition, model.settings, ink(palette.muted)
        if move is None or model.after is None:
            for y, text in enumerate(
                textwrap.wrap("Press u to make one update.", max(sheet.width, 1))
            ):
                sheet.put(0, y, text, muted)
            return
        bold, stress, roomy = ink(bold=True), ink(palette.accent, bold=True), sheet.height >= 20
        name, (estimate, onward) = (
            settings.board.cell_name(move.cell, model.numpad),
            _terms(settings),
        )
        y = self._boards(sheet, model, move, name, palette) + roomy

        sign = "−" if settings.self_play else "+"
        sheet.put(0, y, f"δ = r {sign} γ {onward} − {estimate}", bold)
        numbers = f"{move.reward:g} {sign} {settings.gamma:g}×({signed(move.next_value)})"
        numbers = f"  = {numbers} − ({signed(move.value)})".replace("-", "−")
        x = sheet.put(
            0, y + 1, numbers if len(numbers) <= sheet.width else numbers.replace(" ", "")
        )
        y += 1 + (wraps := x + 9 > sheet.width)
        sheet.put(1 if wraps else x, y, f" = {signed(move.delta, 3)}", stress)
        y += 1
        if (weight := _weight_name(settings)) != "δ":
            sheet.put(sheet.put(0, y, f"weight: {weight} = "), y, signed(move.weight, 3), stress)
            y += 1
        if settings.batch > 1:
            x = sheet.put(
                sheet.put(0, y, f"mean {weight} "), y, signed(move.mean_weight, 3), stress
            )
            copies = f" over {move.copies} such move{'s' * (move.copies > 1)}"
            sheet.put(
                x, y, copies if x + len(copies) <= sheet.width else f" ({move.copies}×)", muted
            )
            y += 1

        y += roomy
        after_policy, after_value = model.after.policy[:, 0], float(model.after.value[0])
        changes = [
            ("V(s)", signed(move.position_value, 3), signed(after_value, 3)),
            (f"π({name}|s)", f"{move.policy[move.cell]:.1%}", f"{after_policy[move.cell]:.1%}"),
        ]
        rivals = [
            int(c) for c in (-move.policy).argsort() if c != move.cell and not move.position[c]
        ]
        for cell in rivals[: 4 * roomy]:
            label = f"π({settings.board.cell_name(cell, model.numpad)}|s)"
            changes.append((label, f"{move.policy[cell]:.1%}", f"{after_policy[cell]:.1%}"))
        sheet.put(9, y, "before    after", muted)
        for y, (index, (label, before, after)) in enumerate(enumerate(changes), y + 1):  # noqa: B020
            sheet.put(0, y, f"{label:9}{before:>6} → {after:>6}", muted if index > 1 else None)
        lines = textwrap.wrap(_moral(settings, move), max(sheet.width, 1))
        if y + roomy + len(lines) < sheet.height:
            for row, text in enumerate(lines, y + 1 + roomy):
                sheet.put(0, row, text, muted)

    def _boards(
        self, sheet: Sheet, model: Update, move: Transition, name: str, palette: Palette
    ) -> int:
        """s, a, r and s′. Gives the first row below them."""
        board, muted, bold = model.settings.board, ink(palette.muted), ink(bold=True)
        action = f"a: {mover(move.position)} plays {name}"
        reward = f"r: {move.reward:g}".replace("-", "−")
        if board.rows + 8 > sheet.height or 4 * board.columns + 28 > sheet.width:
            sheet.put(0, 0, f"s: {(move.position != 0).sum()} stones; Enter pins it", muted)
            sheet.put(0, 1, f"{action}   {reward}", bold)
            return 2

        def small_board(x: int, label: str, position: Host) -> None:
            x = sheet.put(x, 0, label, bold) + 1
            for y, row in enumerate(spell_position(position, board).split("/")):
                for column, stone in enumerate(row):
                    played = y * board.columns + column == move.cell
                    style = muted if stone == "." else ink(palette.stone(stone), bold=True)
                    if played:
                        style = ink(palette.background, palette.accent, True)
                    sheet.put(x + 2 * column, y, stone.replace(".", "a" if played else "·"), style)

        small_board(0, "s", move.position)
        middle = 2 * board.columns + 4
        sheet.put(middle, 0, action, bold)
        sheet.put(middle, 1, reward, bold)
        if move.next_position is None:
            sheet.put(middle, 2, "the game ended: no s′, so V(s′) = 0", muted)
        else:
            sheet.put(middle, 2, "sides swap" if model.settings.self_play else "and a reply", muted)
            small_board(middle + 17, "s′", move.next_position)
        return board.rows
