"""The list of moves, with a reason for each one, or the review's judgement of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.style import Style
from textual import events
from textual.message import Message

from tttac.evaluation.review.text import kind_of_mistake, symbol
from tttac.evaluation.review.verdicts import MoveJudgement
from tttac.game.board import Board
from tttac.support.errors import shortened
from tttac.ui.palette import Palette, ink
from tttac.ui.play.live_game import PlayedMove
from tttac.ui.widgets.drawing import Drawing, Sheet

_ROWS_FOR_REASONS = 4  # With fewer, a review lists several moves in each row.
_NUMBER_WIDTH = len("123 ")
_MOVE_WIDTH = len("a10?? ")


class MoveListModel(NamedTuple):
    board: Board
    moves: Sequence[PlayedMove]
    ply: int
    judgements: Sequence[MoveJudgement | None]  # one for each move; empty outside a review
    numpad: bool
    show_reasons: bool
    variation_start: int | None = None  # the index of the first move that is not the game's


class MoveList(Drawing[MoveListModel]):
    @dataclass
    class Clicked(Message):
        ply: int

    def _layout(self, model: MoveListModel) -> tuple[int, int]:
        """Return the index of the first move in view, and the number of moves in a row."""
        width, height = self.size
        per_row = 1
        if model.judgements and height < _ROWS_FOR_REASONS:
            pairs = (width - _NUMBER_WIDTH) // (2 * _MOVE_WIDTH)  # Each side keeps its columns.
            per_row = max(2 * pairs, 1)
        # The current move is in the middle, unless that would leave rows empty.
        current_row = (model.ply - 1) // per_row
        last_row = (len(model.moves) - 1) // per_row
        first_row = min(current_row - height // 2, last_row + 1 - height)
        return max(first_row, 0) * per_row, per_row

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.model and offset is not None:
            first, per_row = self._layout(self.model)
            column = min(max(offset.x - _NUMBER_WIDTH, 0) // _MOVE_WIDTH, per_row - 1)
            index = first + offset.y * per_row + column
            if index < len(self.model.moves):
                self.post_message(self.Clicked(index + 1))

    def on_mouse_scroll_up(self) -> None:
        if self.model:
            self.post_message(self.Clicked(self.model.ply - 1))

    def on_mouse_scroll_down(self) -> None:
        if self.model:
            self.post_message(self.Clicked(self.model.ply + 1))

    def draw(self, sheet: Sheet, model: MoveListModel, palette: Palette) -> None:
        first, per_row = self._layout(model)
        for index in range(first, min(first + sheet.height * per_row, len(model.moves))):
            y, column = divmod(index - first, per_row)
            if per_row == 1:
                _draw_move_with_reason(sheet, y, model, index, palette)
            else:
                _draw_move_in_column(sheet, column, y, model, index, palette)


def _is_in_variation(model: MoveListModel, index: int) -> bool:
    return model.variation_start is not None and index >= model.variation_start


def _draw_move_in_column(
    sheet: Sheet, column: int, y: int, model: MoveListModel, index: int, palette: Palette
) -> None:
    if column == 0:
        sheet.put(0, y, f"{index + 1:2}.", ink(palette.muted))
    move = model.moves[index]
    is_current = index == model.ply - 1
    style = ink(palette.stone(move.side), bold=True)
    style += Style(reverse=is_current, underline=_is_in_variation(model, index))
    name = model.board.cell_name(move.cell, model.numpad)
    if model.board.classic:  # A bare digit would look like the number of the move.
        name = f"{move.side} {name}"
    x = sheet.put(_NUMBER_WIDTH + column * _MOVE_WIDTH, y, name, style)
    if judgement := model.judgements[index]:
        sheet.put(x, y, symbol(judgement), ink(palette.bad, bold=True))


def _draw_move_with_reason(
    sheet: Sheet, y: int, model: MoveListModel, index: int, palette: Palette
) -> None:
    move = model.moves[index]
    board = model.board
    is_undone = index >= model.ply and not model.judgements
    number = str(index + 1).rjust(len(str(len(model.moves))))
    longest_name = board.cell_name(board.cells - 1)
    name = board.cell_name(move.cell, model.numpad).ljust(len(longest_name))
    colour = palette.muted if is_undone else palette.stone(move.side)

    pointer = "│" if _is_in_variation(model, index) else " "
    if index == model.ply - 1:
        pointer = "›"
    x = sheet.put(0, y, pointer, ink(palette.accent, bold=True))
    number_colour = palette.accent if _is_in_variation(model, index) else palette.muted
    x = sheet.put(x, y, f"{number} ", ink(number_colour))
    style = ink(colour, bold=True) + Style(reverse=pointer == "›" and bool(model.judgements))
    x = sheet.put(x, y, f"{move.side} {name}", style) + 1

    width = sheet.width - x
    judgement = model.judgements[index] if model.judgements else None
    if judgement and judgement.mistake:
        text = _describe_mistake(judgement, model, width)
        sheet.put(x, y, text, ink(palette.bad, bold=judgement.blunder))
    elif model.show_reasons:
        text = _describe_reason(move, width)
        sheet.put(x, y, text, ink(palette.muted if is_undone else None))


def _describe_reason(move: PlayedMove, width: int) -> str:
    text = move.reason
    if move.by_reflex:
        text = f"reflex: {text}"
    if len(text) > width:
        text = text.split(" and ")[0]
    return shortened(text, width)


def _describe_mistake(judgement: MoveJudgement, model: MoveListModel, width: int) -> str:
    """Return the longest description that fits."""
    better = model.board.cell_name(judgement.best, model.numpad)
    name = f"{symbol(judgement)} {kind_of_mistake(judgement)}"
    for text in (f"{name}, {better} was better", f"{name}, try {better}"):
        if len(text) <= width:
            return text
    return name
