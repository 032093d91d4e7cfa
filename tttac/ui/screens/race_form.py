"""Planning a comparison of one's own."""

from textual.app import ComposeResult
from textual.binding import Binding

from tttac.api.compare import Race
from tttac.game.board import Board
from tttac.ui.screens.dialogs import Dialog, Field
from tttac.ui.widgets.text import Label


class RaceForm(Dialog[Race]):
    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, board: Board) -> None:
        super().__init__(f"Compare on {board}")
        self._board = board

    def contents(self) -> ComposeResult:
        for label, value in (
            (
                "Arms, with ; between them. Each is a method and any settings",
                "a2c; a2c steps=mc; ppo",
            ),
            ("Seeds for each arm", "5"),
            (
                "Budget for each run: games, or seconds with an s",
                "200000" if self._board.classic else "10s",
            ),
        ):
            yield Label(label, classes="note")
            yield Field(value)

    def on_input_submitted(self) -> None:
        arms, seeds, budget = (
            field.value.strip().lower() if i else field.value
            for i, field in enumerate(self.query(Field))
        )
        games, seconds = (None, budget[:-1]) if budget.endswith("s") else (budget, None)
        with self.problems_shown():
            listed = [arm for arm in arms.split(";") if arm.strip()]
            self.action_finish(Race.plan(listed, self._board, seeds, games=games, seconds=seconds))
