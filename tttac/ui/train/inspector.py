"""One real update, walked through with its own numbers."""

import textwrap
from typing import NamedTuple

from tttac.game.arrays import NDArray
from tttac.game.formats.notation import format_position
from tttac.game.record import mover
from tttac.learning.inspection import InspectedMove
from tttac.learning.settings import Settings
from tttac.ui.palette import Palette, ink
from tttac.ui.train.arithmetic import Equation, batch_mean, equations, explanations
from tttac.ui.train.snapshot import Example
from tttac.ui.widgets.drawing import Drawing, Sheet, signed

_ROOMY = 28  # rows, from which the parts are set apart
_CELL = 6  # columns for one probability


class Update(NamedTuple):
    settings: Settings
    example: Example | None
    numpad: bool = False


class Inspector(Drawing[Update]):
    def draw(self, sheet: Sheet, model: Update, palette: Palette) -> None:
        settings, example, gap = model.settings, model.example, sheet.height >= _ROOMY
        if example is None:
            _paragraph(sheet, 0, "Press u to make one update.", palette)
            return
        move = example.move
        y = _transition(sheet, model, move, palette) + gap
        for equation in (*equations(settings, move), batch_mean(settings, move)):
            y = _equation(sheet, y, equation, palette) + gap if equation else y
        board = settings.board
        fits = 2 * _CELL * board.columns + 10 <= sheet.width and y + board.rows < sheet.height
        y = (_whole_policies if fits else _likeliest_moves)(sheet, y, model, example, palette) + gap
        for text in explanations(settings, example):
            y = _paragraph(sheet, y, text, palette)


def _paragraph(sheet: Sheet, y: int, text: str, palette: Palette) -> int:
    """Whole or not at all. Like the other parts, it gives the first row below it."""
    lines = textwrap.wrap(text, max(sheet.width, 1))
    if y + len(lines) <= sheet.height:
        for row, words in enumerate(lines, y):
            sheet.put(0, row, words, ink(palette.muted))
    return y + len(lines)


def _transition(sheet: Sheet, model: Update, move: InspectedMove, palette: Palette) -> int:
    """s, a, r and s′."""
    board, muted, bold = model.settings.board, ink(palette.muted), ink(bold=True)
    action = f"a: {mover(move.position)} plays {board.cell_name(move.cell, model.numpad)}"
    reward = f"r: {move.reward:g}".replace("-", "−")
    if board.rows + 10 > sheet.height or 4 * board.columns + 28 > sheet.width:
        sheet.put(0, 0, f"s: {(move.position != 0).sum()} stones; Enter pins it", muted)
        sheet.put(0, 1, f"{action}   {reward}", bold)
        return 2

    def small_board(x: int, label: str, position: NDArray) -> None:
        x = sheet.put(x, 0, label, bold) + 1
        for y, row in enumerate(format_position(position, board).split("/")):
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


def _equation(sheet: Sheet, y: int, equation: Equation, palette: Palette) -> int:
    formula, numbers, result, gloss, lesson = equation
    numbers, result = f" = {numbers}" if numbers else "", f" = {result}"
    x = sheet.put(0, y, formula, ink(bold=bool(numbers)))
    if x + len(numbers + result) > sheet.width:
        x, y = 1, y + 1
    if x + len(numbers + result) > sheet.width:
        x, numbers, result = 0, numbers.replace(" ", ""), result.replace(" ", "")
    x = sheet.put(sheet.put(x, y, numbers), y, result, ink(palette.accent, bold=True))
    if x + 3 + len(gloss) <= sheet.width:
        sheet.put(x + 3, y, gloss, ink(palette.muted))
    is_roomy = sheet.height >= _ROOMY and sheet.width >= 70
    return _paragraph(sheet, y + 1, lesson, palette) if is_roomy else y + 1


def _whole_policies(sheet: Sheet, y: int, model: Update, example: Example, palette: Palette) -> int:
    (move, after, _), board, muted = example, model.settings.board, ink(palette.muted)
    span = _CELL * board.columns + 2
    for x, title, policy in (
        (0, "π before, %", move.policy),
        (span, "π after", after.policy[:, 0]),
    ):
        sheet.put(x, y, title, muted)
        for cell, share in enumerate(policy):
            row, column = divmod(cell, board.columns)
            text, style = f"{100 * share:5.{2 if share < 0.99995 else 1}f}", ink()
            if move.position[cell]:
                text, style = "  ·", muted
            elif cell == move.cell:
                style = ink(palette.background, palette.accent, True)
            sheet.put(x + _CELL * column, y + 1 + row, text, style)
    sheet.put(span - 2, y + (board.rows + 1) // 2, "→", muted)
    sheet.put(2 * span, y, "V(s)", muted)
    sheet.put(2 * span, y + 1, signed(move.position_value, 3))
    sheet.put(2 * span - 1, y + 2, f"→{signed(float(after.value[0]), 3)}")
    return y + 1 + board.rows


def _likeliest_moves(
    sheet: Sheet, y: int, model: Update, example: Example, palette: Palette
) -> int:
    (move, after, _), board, muted = example, model.settings.board, ink(palette.muted)
    rivals = [int(c) for c in (-move.policy).argsort() if c != move.cell and not move.position[c]]
    changes = [("V(s)", signed(move.position_value, 3), signed(float(after.value[0]), 3))]
    for cell in [move.cell, *rivals[: 4 * (sheet.height >= _ROOMY)]]:
        label = f"π({board.cell_name(cell, model.numpad)}|s)"
        changes.append((label, f"{move.policy[cell]:.1%}", f"{after.policy[cell, 0]:.1%}"))
    sheet.put(9, y, "before    after", muted)
    for row, (label, old, new) in enumerate(changes, 1):
        sheet.put(0, y + row, f"{label:9}{old:>6} → {new:>6}", muted if row > 2 else None)
    return y + 1 + len(changes)
