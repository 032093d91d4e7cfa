"""The settings of a new run, made from their declarations."""

from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button, Input, OptionList

from tttac.api.agents import opponent_of
from tttac.errors import UserError
from tttac.game.board import Board
from tttac.learning.defaults import choose_settings, departures
from tttac.learning.settings import SPECS, Settings, flag
from tttac.ui.screens.dialogs import Dialog, Field
from tttac.ui.widgets.text import Label, line


class SettingsForm(Dialog[Settings]):
    """One row for each setting that applies. Typing changes the row under the cursor."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("left", "cycle(-1)", show=False, priority=True),
        Binding("right", "cycle(1)", show=False, priority=True),
    ]
    AUTO_FOCUS = "Field"
    keys_help = "↑↓ setting · ←→ or type a value · Enter starts · Esc cancels"

    def __init__(self, board: Board, current: Settings | None, device: str) -> None:
        super().__init__(f"New run on {board}")
        self._board, self._device = board, device
        self._given = departures(current, device) if current else {}
        self._settings = current or choose_settings({"board": board}, device)
        self._names: list[str] = []
        self._setting = "method"

    def contents(self) -> ComposeResult:
        menu = OptionList(compact=True)
        menu.can_focus = False
        yield menu
        yield Label(classes="note")
        yield Field()
        yield Button("Start", "primary", compact=True)

    def on_mount(self) -> None:
        self._list()
        self._edit()

    def _chosen(self) -> Settings:
        return choose_settings(self._given | {"board": self._board}, self._device)

    def _list(self) -> None:
        with self.problems_shown():
            try:
                self._settings = self._chosen()
            except UserError:
                with suppress(UserError):  # so that the rows still follow the method
                    self._settings = choose_settings(
                        {"board": self._board, "method": self._given.get("method")}, self._device
                    )
                raise
        values = self._settings.in_effect() | self._given
        self._names = [n for n in SPECS if (n in values or n == self._setting) and n != "board"]
        menu = self.query_one(OptionList)
        menu.set_options([self._row(name, values.get(name, "")) for name in self._names])
        with menu.prevent(OptionList.OptionHighlighted):
            menu.highlighted = self._names.index(self._setting)

    def _row(self, name: str, value: str) -> Content:
        value = f"{value}{'*' * (name in self._given)}"
        return line(f"{flag(name):14}", (f"{value:11} ", "bold"), (SPECS[name].help, "dim"))

    def _edit(self) -> None:
        spec, field = SPECS[self._setting], self.query_one(Field)
        self.query_one(".note", Label).update(f"{flag(self._setting)}: {spec.accepts or spec.help}")
        with field.prevent(Input.Changed):
            field.value = self._given.get(self._setting, "")
        field.placeholder = "type a value; empty means the default"
        field.select_all()

    def _set(self, text: str) -> None:
        self._given.pop(self._setting, None)
        if text.strip():
            self._given[self._setting] = text.strip()
        self._list()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value.strip() != self._given.get(self._setting, ""):
            self._set(self.query_one(Field).value)

    def _go_to(self, row: int) -> None:
        self._setting = self._names[row % len(self._names)]
        self._list()
        self._edit()

    def action_move(self, change: int) -> None:
        self._go_to(self._names.index(self._setting) + change)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index == self._names.index(self._setting):
            self.action_cycle(1)
        else:
            self._go_to(event.option_index)

    def action_cycle(self, change: int) -> None:
        words = SPECS[self._setting].words
        now = self._given.get(self._setting, self._settings.spelled()[self._setting])
        if len(words) > 1:
            self._set(words[(words.index(now) + change) % len(words) if now in words else 0])
            self._edit()

    def on_input_submitted(self) -> None:
        with self.problems_shown():
            opponent_of(settings := self._chosen())
            self.action_finish(settings)

    def on_button_pressed(self) -> None:
        self.on_input_submitted()
