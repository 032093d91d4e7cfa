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


class Editor(Dialog[PositionChosen]):
    """Stones go on by key or click, or as text. `purpose` is what Enter does."""

    BINDINGS = [
        *keys.DIGITS,
        *keys.ARROWS,
        Binding("space", "cycle", show=False),
        Binding("x", "place(1)", show=False),
        Binding("o", "place(-1)", show=False),
        Binding("full_stop,backspace,delete", "place(0)", show=False),
        Binding("c", "clear", show=False),
        Binding("enter", "choose", show=False),
        *(
            Binding(k, f"choose('{purpose}')", show=False)
            for k, purpose in zip("apt", _PURPOSES, strict=True)
        ),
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
        self._board, self._stones, self._numpad = board, switch_view(position), numpad
        self._cursor = keys.centre(board)
        self._purpose, self._pasted = purpose, pasted
        self._offered = _PURPOSES if purpose in _PURPOSES else {purpose: "Use this position"}

    def contents(self) -> ComposeResult:
        view = BoardView()
        view.can_focus = True
        yield view
        yield Field(self._text())
        with Horizontal(classes="buttons"):
            for purpose, label in self._offered.items():
                variant = "primary" if purpose == self._purpose else "default"
                yield Button(label, variant, id=purpose, compact=True)  # type: ignore[arg-type]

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
        with suppress(UserError):
            self._stones = read_stones(text, self._board)
        self._draw()
        with self.problems_shown():
            parse_position(text, self._board)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        with self.problems_shown():
            self._stones = read_stones(event.text, self._board)
            self.action_place(self._stones[self._cursor])
            parse_position(self._text(), self._board)

    def action_place(self, stone: int) -> None:
        self._stones[self._cursor] = stone
        self.query_one(Field).value = self._text()
        self._draw()

    def action_clear(self) -> None:
        self._stones[:] = 0
        self.action_place(0)

    def action_cycle(self, cell: int | None = None) -> None:
        self._cursor = self._cursor if cell is None else cell
        self.action_place((1, -1, 0)[self._stones[self._cursor]])

    def on_board_view_clicked(self, event: BoardView.Clicked) -> None:
        self.action_cycle(event.cell)

    def action_digit(self, digit: int) -> None:
        if (cell := keys.cell_of_digit(digit, self._board, self._numpad)) is not None:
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
