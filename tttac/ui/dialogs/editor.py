"""The position editor."""

from contextlib import suppress

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Input

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.formats.notation import format_stones, parse_position, read_stones, switch_view
from tttac.support.errors import UserError
from tttac.ui import keys
from tttac.ui.dialogs.base import Dialog, Field
from tttac.ui.messages import PositionChosen
from tttac.ui.widgets.board import BoardView, Picture

_PURPOSES = {"analyse": "Analyse (a)", "play": "Play from here (p)", "pin": "Pin in Train (t)"}
_NEXT_STONE = {0: 1, 1: -1, -1: 0}  # A cell cycles through empty, X and O.


class Editor(Dialog[PositionChosen]):
    """Stones are placed with keys or clicks, or typed as text. `purpose` is what Enter does."""

    BINDINGS = [
        *keys.DIGITS,
        *keys.ARROWS,
        Binding("space", "cycle", show=False),
        Binding("x", "place(1)", show=False),
        Binding("o", "place(-1)", show=False),
        Binding("full_stop,backspace,delete", "place(0)", show=False),
        Binding("c", "clear", show=False),
        Binding("enter", "choose", show=False),
        Binding("a", "choose('analyse')", show=False),
        Binding("p", "choose('play')", show=False),
        Binding("t", "choose('pin')", show=False),
    ]
    AUTO_FOCUS = "BoardView"
    keys_help = "click, Space, x, o or . sets a cell · c clears · Tab types · Esc cancels"

    def __init__(
        self,
        board: Board,
        position: NDArray,
        numpad: bool,
        purpose: str = "analyse",
        pasted: str = "",
    ) -> None:
        super().__init__("Set up or paste a position")
        self._board = board
        self._stones = switch_view(position)
        self._numpad = numpad
        self._cursor = keys.centre(board)
        self._purpose = purpose
        self._pasted = pasted
        self._button_labels = _PURPOSES if purpose in _PURPOSES else {purpose: "Use this position"}

    def contents(self) -> ComposeResult:
        view = BoardView()
        view.can_focus = True
        yield view
        yield Field(self._text())
        with Horizontal(classes="buttons"):
            for purpose, label in self._button_labels.items():
                is_default = purpose == self._purpose
                yield Button(
                    label, "primary" if is_default else "default", id=purpose, compact=True
                )

    def on_mount(self) -> None:
        self._draw()
        if self._pasted:
            self.call_after_refresh(self.post_message, events.Paste(self._pasted))

    def _text(self) -> str:
        return format_stones(self._stones[:, None], self._board)[0]

    def _draw(self) -> None:
        picture = Picture(
            self._board, self._stones.copy(), cursor=self._cursor, numpad=self._numpad
        )
        self.query_one(BoardView).show(picture)

    def on_input_changed(self, event: Input.Changed) -> None:
        text = self.query_one(Field).value
        with suppress(UserError):  # The text may be only half typed.
            self._stones = read_stones(text, self._board)
        self._draw()
        with self.problems_shown():
            parse_position(text, self._board)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        with self.problems_shown():
            self._stones = read_stones(event.text, self._board)
            self._show_stones()
            parse_position(self._text(), self._board)

    def action_place(self, stone: int) -> None:
        self._stones[self._cursor] = stone
        self._show_stones()

    def _show_stones(self) -> None:
        self.query_one(Field).value = self._text()
        self._draw()

    def action_clear(self) -> None:
        self._stones[:] = 0
        self._show_stones()

    def action_cycle(self, cell: int | None = None) -> None:
        if cell is not None:
            self._cursor = cell
        self.action_place(_NEXT_STONE[self._stones[self._cursor]])

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self.action_cycle(event.cell)

    def action_digit(self, digit: int) -> None:
        cell = keys.cell_of_digit(digit, self._board, self._numpad)
        if cell is not None:
            self.action_cycle(cell)

    def action_aim(self, down: int, right: int) -> None:
        self._cursor = keys.moved(self._cursor, down, right, self._board)
        self._draw()

    def action_choose(self, purpose: str | None = None) -> None:
        with self.problems_shown():
            position = parse_position(self.query_one(Field).value, self._board)
            self.action_finish(PositionChosen(purpose or self._purpose, position))

    def on_input_submitted(self) -> None:
        self.action_choose()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_choose(event.button.id)
