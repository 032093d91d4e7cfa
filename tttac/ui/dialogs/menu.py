"""A dialog with a list to pick from, and a line for what the list does not hold."""

from collections.abc import Iterable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, OptionList

from tttac.support.tables import aligned
from tttac.ui.dialogs.base import Dialog, Field, T


class Menu(Dialog[T]):
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "list('page_up')", show=False),
        Binding("pagedown", "list('page_down')", show=False),
        Binding("home", "jump('first')", show=False, priority=True),
        Binding("end", "jump('last')", show=False, priority=True),
    ]
    AUTO_FOCUS = "Field"
    keys_help = "↑↓ picks · Enter accepts · Esc cancels"
    placeholder = ""

    def choose(self, row: int | None, typed: str) -> None:
        """Answer for the row that is picked, or for what has been typed."""
        raise NotImplementedError

    def contents(self) -> ComposeResult:
        menu = OptionList(compact=True)
        menu.can_focus = False
        yield menu
        yield Field(placeholder=self.placeholder)

    def fill(self, rows: Iterable[Sequence[object]], picked: int = 0) -> None:
        menu, rows = self.query_one(OptionList), list(rows)
        if rows:
            menu.set_options(map(Content, aligned(rows, len(rows[0]))))
            menu.highlighted = picked

    @property
    def picked(self) -> int | None:
        return self.query_one(OptionList).highlighted

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "jump" or not self.query_one(Field).value  # else they move in the text

    def action_move(self, change: int) -> None:
        menu = self.query_one(OptionList)
        if menu.highlighted is not None:
            menu.highlighted = (menu.highlighted + change) % menu.option_count

    async def action_list(self, action: str) -> None:
        await self.query_one(OptionList).run_action(action)

    action_jump = action_list

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        with self.problems_shown():
            self.choose(event.option_index, "")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        with self.problems_shown():
            self.choose(self.picked, event.value.strip())
