"""The settings of a new run, made from their declarations."""

import os
from collections.abc import Mapping
from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button, Input, OptionList

from tttac.evaluation.agents import load_stored
from tttac.game.board import Board
from tttac.learning.code import Code
from tttac.learning.settings import SPECS, Settings, Spec, flag
from tttac.support.errors import CodeNotNamedError, UserError, quoted
from tttac.support.paths import typed_path
from tttac.training.choosing import choose_settings
from tttac.ui.dialogs.base import Dialog, Field
from tttac.ui.widgets.text import Label, line

Choices = dict[str, str]
"""Settings as they were typed, and perhaps `code`: a file that nothing has run yet."""

ROWS = {
    "code": Spec(
        str,
        "A .py file with your own loss or Model",
        explanation="It is run with your rights when you begin, and the defaults adapt to it.",
    )
} | {name: spec for name, spec in SPECS.items() if name != "board"}
_BASIS = ("code", "method", "aids")  # the other defaults follow from these


def settings_glossary(settings: Settings) -> list[tuple[str, str]]:
    return [
        (f"{flag(name)}={value}", f" {SPECS[name].help}. {SPECS[name].explanation}")
        for name, value in settings.in_effect().items()
    ]


def existing_file(text: str) -> None:
    if not os.path.isfile(typed_path(text)):  # noqa: PTH113 (never raises)
        raise UserError(f"there is no file called {quoted(text.strip())}")


class SettingsForm(Dialog[Choices]):
    """One row for each setting that applies. Typing changes the row under the cursor.

    It opens with the last run's choices. Those that came from a `preset` go when the basis changes.
    """

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("left", "cycle(-1)", show=False, priority=True),
        Binding("right", "cycle(1)", show=False, priority=True),
    ]
    AUTO_FOCUS = "Field"
    keys_help = "↑↓ setting · ←→ or type a value · Enter begins · Esc cancels"

    def __init__(
        self,
        board: Board,
        device: str,
        last: Mapping[str, str],
        preset: Mapping[str, str],
        last_code: Code | None = None,
    ) -> None:
        super().__init__(f"New run on {board}")
        self._board, self._device, self._last, self._last_code = board, device, last, last_code
        self._preset = preset if len(preset.items() & last.items()) > len(preset) / 2 else {}
        self._typed: Choices = {}
        self._settings = choose_settings({"board": board}, device)
        self._names: list[str] = []
        self._setting = "method"

    def contents(self) -> ComposeResult:
        menu = OptionList(compact=True)
        menu.can_focus = False
        yield menu
        yield Label(id="meaning")
        yield Field()
        yield Button("Begin", "primary", compact=True)

    def on_mount(self) -> None:
        self._list()
        self._edit()

    @property
    def _choices(self) -> Choices:
        last, typed = self._last, self._typed
        is_as_before = all(typed.get(x, last.get(x, "")) == last.get(x, "") for x in _BASIS)
        method = (typed.get("method", last.get("method")) or Settings.method).lower()
        kept = {
            name: text
            for name, text in last.items()
            if is_as_before or name == "code" or method in SPECS[name].methods
            if is_as_before or self._preset.get(name) != text
        }
        return {name: text for name, text in (kept | typed).items() if text}

    def _settings_for(self, choices: Mapping[str, str]) -> Settings:
        """No file is run here. Only one that has been already can adapt the defaults."""
        code = self._last_code if choices.get("code") == self._last.get("code") else None
        return choose_settings({**choices, "board": self._board, "code": code}, self._device)

    def _list(self) -> None:
        choices = self._choices
        with self.problems_shown():
            try:
                self._settings = self._settings_for(choices)
            except UserError:
                with suppress(UserError):  # so that the rows still follow the method
                    basis = {name: choices[name] for name in _BASIS if name in choices}
                    self._settings = self._settings_for(basis)
                raise
        values = {"code": "none"} | self._settings.in_effect() | choices
        self._names = [name for name in ROWS if name in values or name == self._setting]
        menu = self.query_one(OptionList)
        menu.set_options([_row(x, values.get(x, ""), x in choices) for x in self._names])
        with menu.prevent(OptionList.OptionHighlighted):
            menu.highlighted = self._names.index(self._setting)
        self._explain()

    def _explain(self) -> None:
        name, meaning = self._setting, ROWS[self._setting].explanation
        if name == "method":
            meaning += f" This one is {self._settings.declared.summary}."
        self.query_one("#meaning", Label).show(line((f"{flag(name)}: ", "bold $accent"), meaning))

    def _edit(self) -> None:
        field = self.query_one(Field)
        with field.prevent(Input.Changed):
            field.value = self._choices.get(self._setting, "")
        field.placeholder = ROWS[self._setting].accepts or "type here; empty means the default"
        field.select_all()

    def _set(self, text: str) -> None:
        self._typed[self._setting] = text.strip()
        self._list()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value.strip() != self._choices.get(self._setting, ""):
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
        if len(words := ROWS[self._setting].words) > 1:
            value = self._choices.get(self._setting, self._settings.formatted()[self._setting])
            self._set(words[(words.index(value) + change) % len(words) if value in words else 0])
            self._edit()

    def on_input_submitted(self) -> None:
        choices = self._choices
        with self.problems_shown():
            settings = self._settings_for(choices)
            if "code" in choices:
                existing_file(choices["code"])
            if not settings.self_play:
                with suppress(CodeNotNamedError):  # it is run once the form has closed
                    load_stored(settings.opponent, self._board)
            self.action_finish(choices)

    def on_button_pressed(self) -> None:
        self.on_input_submitted()


def _row(name: str, value: str, is_chosen: bool) -> Content:
    shown = f"{value}{'*' * is_chosen}"
    return line(f"{flag(name):14}", (f"{shown:11} ", "bold"), (ROWS[name].help, "dim"))
