"""A dialog with a list to pick from, and a line that filters it or takes what it does not hold."""

from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList

from tttac.support.tables import aligned
from tttac.ui.dialogs.base import Dialog, Field, T
from tttac.ui.widgets.text import matches

MOST_SHOWN = 300  # A longer list would make typing slow. The filter reaches the other rows.


class Menu(Dialog[T]):
    """A subclass calls `fill`, and answers in `choose`. A row's first cell is its name."""

    BINDINGS = [
        Binding("up", "step('cursor_up')", show=False),
        Binding("down", "step('cursor_down')", show=False),
        Binding("pageup", "step('page_up')", show=False),
        Binding("pagedown", "step('page_down')", show=False),
        Binding("home", "jump('first')", show=False, priority=True),
        Binding("end", "jump('last')", show=False, priority=True),
    ]
    AUTO_FOCUS = "Field"
    keys_help = "↑↓ picks · Enter accepts · Esc cancels"
    placeholder = "Type to filter the list"

    def __init__(self, heading: str, typed: str = "") -> None:
        super().__init__(heading)
        self.field = Field(typed)
        self._options = OptionList(compact=True)
        self._options.can_focus = False
        self._names: list[str] = []
        self._lines: list[str] = []
        self._notes: Sequence[str] = ()
        self._shown: list[int] = []  # the rows that pass the filter

    def choose(self, row: int | None, typed: str) -> None:
        """Answer for the row that is picked. If none is, answer for what has been typed."""
        raise NotImplementedError

    def filter_text(self, typed: str) -> str:
        """The part of the typed text that a row must contain."""
        return typed

    def is_answer(self, typed: str) -> bool:
        """Whether the text is an answer by itself, even if some rows contain it."""
        return False

    def contents(self) -> ComposeResult:
        self.field.placeholder = self.placeholder
        yield self.field
        yield self._options

    @property
    def typed(self) -> str:
        return self.field.value.strip()

    @property
    def picked(self) -> int | None:
        """The highlighted row, as an index into the rows that `fill` was given."""
        if self._options.highlighted is None:
            return None
        return self._shown[self._options.highlighted]

    def fill(
        self, rows: Iterable[Sequence[object]], picked: int = 0, notes: Sequence[str] = ()
    ) -> None:
        """Show the rows in columns. `notes` has a short text for the right end of each row."""
        rows = list(rows)
        self._names = [str(row[0]).casefold() for row in rows]
        self._lines = aligned(rows, len(rows[0])) if rows else []
        self._notes = notes
        # The height does not follow the filter, so that the box stays still while one types.
        self._options.styles.height = max(len(rows), 1)
        self._filter(picked)

    def _filter(self, picked: int | None) -> None:
        wanted = self.filter_text(self.typed).casefold()
        passing = [row for row, text in enumerate(self._lines) if matches(wanted, text)]
        if wanted:
            passing.sort(key=lambda row: self._distance(row, wanted))
        self._shown = passing[:MOST_SHOWN]
        self._options.set_options(self._drawn(row) for row in self._shown)
        if not self._shown or (self.typed and self.is_answer(self.typed)):
            self._options.highlighted = None
        elif not wanted and picked in self._shown:
            self._options.highlighted = self._shown.index(picked)
        else:
            self._options.highlighted = 0
        self._options.call_after_refresh(self._options.scroll_to_highlight)

    def _distance(self, row: int, wanted: str) -> int:
        """The row of that name comes first, and then the rows whose names begin with it."""
        if self._names[row] == wanted:
            return 0
        if self._names[row].startswith(wanted):
            return 1
        return 2

    def _drawn(self, row: int) -> RenderableType:
        text = Text(self._lines[row], no_wrap=True, overflow="ellipsis")
        if not self._notes or not self._notes[row]:
            return text
        grid = Table.grid(expand=True)
        grid.add_column(ratio=1)
        grid.add_column(no_wrap=True)
        grid.add_row(text, Text(f" {self._notes[row]} "))
        return grid

    def on_input_changed(self) -> None:
        self._filter(self.picked)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Home and End move in the text while there is any."""
        return action != "jump" or not self.field.value

    async def action_step(self, action: str) -> None:
        await self._options.run_action(action)

    async def action_jump(self, action: str) -> None:
        await self._options.run_action(action)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        with self.problems_shown():
            self.choose(self._shown[event.option_index], "")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        with self.problems_shown():
            if self.picked is None:
                self.choose(None, self.typed)
            else:
                self.choose(self.picked, "")
