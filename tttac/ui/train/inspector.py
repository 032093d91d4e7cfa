"""One real update, shown step by step with its own numbers.

Each function that draws a part returns the first free row below it.
"""

import textwrap
from typing import NamedTuple

from tttac.evaluation.display import signed
from tttac.game.arrays import NDArray
from tttac.game.formats.notation import format_position
from tttac.game.record import mover
from tttac.learning.inspection import InspectedMove
from tttac.ui.palette import Palette, ink
from tttac.ui.train.arithmetic import Equation, conclusions, equations
from tttac.ui.train.snapshot import InspectedUpdate, RunSnapshot
from tttac.ui.widgets.drawing import Drawing, Sheet

_TALL = 28  # With this many rows, there is room for blank lines and explanations.
_PROBABILITY_WIDTH = 6
_OWN_LOOP = (
    "Your train() makes each update itself and yields only the loss, so there are no steps to "
    "show. Press . to make one update, and watch the heatmap and the gauge."
)


class InspectorModel(NamedTuple):
    snapshot: RunSnapshot
    numpad: bool = False


class Inspector(Drawing[InspectorModel]):
    def draw(self, sheet: Sheet, model: InspectorModel, palette: Palette) -> None:
        settings = model.snapshot.settings
        update = model.snapshot.inspected
        if update is None:
            text = _OWN_LOOP if model.snapshot.has_own_loop else "Press . to make one update."
            _draw_paragraph(sheet, 0, text, palette)
            return
        gap = 1 if sheet.height >= _TALL else 0
        y = _draw_transition(sheet, model, update.move, palette) + gap
        for equation in equations(settings, update.move):
            y = _draw_equation(sheet, y, equation, palette) + gap
        board = settings.board
        width_of_policies = 2 * _PROBABILITY_WIDTH * board.columns + 10
        if width_of_policies <= sheet.width and y + board.rows < sheet.height:
            y = _draw_whole_policies(sheet, y, model, update, palette) + gap
        else:
            y = _draw_likeliest_moves(sheet, y, model, update, palette) + gap
        for text in conclusions(settings, update):
            y = _draw_paragraph(sheet, y, text, palette)


def _draw_paragraph(sheet: Sheet, y: int, text: str, palette: Palette) -> int:
    """A paragraph that does not fit is left out, and is never cut."""
    lines = textwrap.wrap(text, max(sheet.width, 1))
    if y + len(lines) <= sheet.height:
        for row, words in enumerate(lines, y):
            sheet.put(0, row, words, ink(palette.muted))
    return y + len(lines)


def _outcome(move: InspectedMove) -> str:
    side = mover(move.position)
    if move.reward == 0:
        return "a draw"
    return f"{side} won" if move.reward > 0 else f"{side} lost"


def _draw_transition(
    sheet: Sheet, model: InspectorModel, move: InspectedMove, palette: Palette
) -> int:
    """The state s, the action a, the reward r and the next state s′."""
    settings = model.snapshot.settings
    board = settings.board
    muted = ink(palette.muted)
    bold = ink(bold=True)
    action = f"a: {mover(move.position)} plays {board.cell_name(move.cell, model.numpad)}"
    reward = f"r: {move.reward:g}".replace("-", "−")
    if board.rows + 10 > sheet.height or 4 * board.columns + 28 > sheet.width:
        sheet.put(0, 0, "s: press Enter to see it on the left", muted)
        sheet.put(0, 1, f"{action}   {reward}", bold)
        return 2

    def draw_position(x: int, label: str, position: NDArray) -> None:
        left = sheet.put(x, 0, label, bold) + 1
        for cell, stone in enumerate(format_position(position, board).replace("/", "")):
            row, column = divmod(cell, board.columns)
            if cell == move.cell:
                symbol = stone.replace(".", "a")
                style = ink(palette.background, palette.accent, bold=True)
            elif stone == ".":
                symbol = "·"
                style = muted
            else:
                symbol = stone
                style = ink(palette.stone(stone), bold=True)
            sheet.put(left + 2 * column, row, symbol, style)

    draw_position(0, "s", move.position)
    middle = 2 * board.columns + 4
    sheet.put(middle, 0, action, bold)
    sheet.put(middle, 1, reward, bold)
    if move.next_position is None:
        sheet.put(middle, 2, f"{_outcome(move)}: no s′, so V(s′) = 0", muted)
    else:
        sheet.put(middle, 2, "sides swap" if settings.self_play else "and a reply", muted)
        draw_position(middle + 17, "s′", move.next_position)
    return board.rows


def _draw_equation(sheet: Sheet, y: int, equation: Equation, palette: Palette) -> int:
    numbers = f" = {equation.numbers}" if equation.numbers else ""
    result = f" = {equation.result}"
    x = sheet.put(0, y, equation.formula, ink(bold=bool(numbers)))
    if x + len(numbers + result) > sheet.width:  # Continue on the next row.
        x = 1
        y += 1
    if x + len(numbers + result) > sheet.width:  # It still does not fit, so leave out the spaces.
        x = 0
        numbers = numbers.replace(" ", "")
        result = result.replace(" ", "")
    x = sheet.put(x, y, numbers)
    x = sheet.put(x, y, result, ink(palette.accent, bold=True))
    if x + 3 + len(equation.note) <= sheet.width:
        sheet.put(x + 3, y, equation.note, ink(palette.muted))
    if sheet.height >= _TALL and sheet.width >= 70:
        return _draw_paragraph(sheet, y + 1, equation.explanation, palette)
    return y + 1


def _draw_whole_policies(
    sheet: Sheet, y: int, model: InspectorModel, update: InspectedUpdate, palette: Palette
) -> int:
    move = update.move
    board = model.snapshot.settings.board
    muted = ink(palette.muted)

    def draw_policy(x: int, title: str, policy: NDArray) -> None:
        sheet.put(x, y, title, muted)
        for cell, probability in enumerate(policy):
            row, column = divmod(cell, board.columns)
            text = f"{100 * probability:5.2f}" if probability < 0.99995 else "100.0"
            style = ink()
            if move.position[cell]:
                text = "  ·"
                style = muted
            elif cell == move.cell:
                style = ink(palette.background, palette.accent, bold=True)
            sheet.put(x + _PROBABILITY_WIDTH * column, y + 1 + row, text, style)

    width = _PROBABILITY_WIDTH * board.columns + 2
    draw_policy(0, "π before, %", move.policy)
    sheet.put(width - 2, y + (board.rows + 1) // 2, "→", muted)
    draw_policy(width, "π after", update.after.policy[:, 0])
    sheet.put(2 * width, y, "V(s)", muted)
    sheet.put(2 * width, y + 1, signed(move.position_value, 3))
    sheet.put(2 * width - 1, y + 2, f"→{signed(float(update.after.value[0]), 3)}")
    return y + 1 + board.rows


def _draw_likeliest_moves(
    sheet: Sheet, y: int, model: InspectorModel, update: InspectedUpdate, palette: Palette
) -> int:
    move = update.move
    board = model.snapshot.settings.board
    muted = ink(palette.muted)
    cells = [move.cell]
    if sheet.height >= _TALL:
        by_probability = (-move.policy).argsort().tolist()
        others = [cell for cell in by_probability if cell != move.cell and not move.position[cell]]
        cells += others[:4]
    changes = [("V(s)", signed(move.position_value, 3), signed(float(update.after.value[0]), 3))]
    for cell in cells:
        label = f"π({board.cell_name(cell, model.numpad)}|s)"
        changes.append((label, f"{move.policy[cell]:.1%}", f"{update.after.policy[cell, 0]:.1%}"))
    sheet.put(9, y, "before    after", muted)
    for row, (label, before, after) in enumerate(changes, 1):
        sheet.put(0, y + row, f"{label:9}{before:>6} → {after:>6}", muted if row > 2 else None)
    return y + 1 + len(changes)
