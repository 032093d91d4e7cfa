"""Small dialogs, and what all dialogs share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input

from tttac.game.formats.notation import MAX_POSITION_LENGTH
from tttac.support.errors import UserError
from tttac.ui.panel import Panel
from tttac.ui.widgets.text import PlainLabel, set_border_text

T = TypeVar("T")


class Field(Input):
    def __init__(self, value: str = "", id: str | None = None, placeholder: str = "") -> None:
        super().__init__(value, placeholder, id=id, compact=True, max_length=MAX_POSITION_LENGTH)
        self.cursor_blink = False

    def _on_paste(self, event: events.Paste) -> None:
        """Input keeps only the first line of a paste, so leave a longer one to the dialog."""
        has_several_lines = len(event.text.strip().splitlines()) > 1
        if has_several_lines and hasattr(self.screen, "on_paste"):
            event.prevent_default()

    def replace(self, text: str, start: int, end: int) -> None:
        # A paste may hold escape codes, which must never reach the terminal.
        cleaned = "".join(character if character.isprintable() else " " for character in text)
        super().replace(cleaned, start, end)


class Dialog(ModalScreen[T | None], Panel):
    """A titled box with a line for errors. Escape cancels it."""

    BINDINGS = [Binding("escape", "finish", show=False), Binding("q", "app.quit", show=False)]
    keys_help = "Enter accepts · Esc cancels"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading
        self._finished = False

    def contents(self) -> ComposeResult:
        """The widgets inside the box."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            set_border_text(box, self._heading, self.keys_help)
            yield from self.contents()
            yield PlainLabel(id="problem")

    def action_finish(self, answer: T | None = None) -> None:
        if self.is_active and not self._finished:  # A second `dismiss` would raise an error.
            self._finished = True
            self.dismiss(answer)

    def show_note(self, note: str) -> None:
        self.query_one("#problem", PlainLabel).add_class("note").update(note)

    def show_problem(self, error: UserError) -> None:
        self.query_one("#problem", PlainLabel).remove_class("note").update(str(error))

    @contextmanager
    def problems_shown(self) -> Iterator[None]:
        """Show a UserError that is raised in the block, and keep the dialog open."""
        self.show_note("")
        try:
            yield
        except UserError as error:
            self.show_problem(error)


class Prompt(Dialog[str]):
    """Asks for one line, and stays open until `accept` takes it without an error."""

    def __init__(
        self, heading: str, value: str, accept: Callable[[str], object], note: str = ""
    ) -> None:
        super().__init__(heading)
        self._value = value
        self._accept = accept
        self._note = note

    def contents(self) -> ComposeResult:
        yield Field(self._value)
        if self._note:
            yield PlainLabel(self._note, classes="note")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if not self._finished:
            with self.problems_shown():
                self._accept(event.value)
                self.action_finish(event.value)


class Confirm(Dialog[bool]):
    BINDINGS = [Binding("y", "finish(True)", show=False), Binding("n", "finish", show=False)]
    AUTO_FOCUS = "#no"
    keys_help = "y yes · n no"

    def __init__(self, question: str, verb: str) -> None:
        super().__init__(verb)
        self._question = question

    def contents(self) -> ComposeResult:
        yield PlainLabel(self._question)
        with Horizontal(classes="buttons"):
            yield Button(self._heading, "error", id="yes", compact=True)
            yield Button("Cancel", id="no", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_finish(True if event.button.id == "yes" else None)
