"""The form for a new run. Its rows are made from the declarations of the settings."""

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
from tttac.ui.dialogs.file_picker import FilePicker
from tttac.ui.widgets.text import MUTED, PlainLabel, line

Choices = dict[str, str]
"""Settings as they were typed. `code` is the name of a file that has not been run yet."""

_CODE = Spec(
    str,
    "A .py file with your own code",
    explanation="It may define a loss, a Model, a function such as gae, or a whole train loop. "
    "It runs with your rights when you start.",
)
_SPECS = {"code": _CODE} | {name: spec for name, spec in SPECS.items() if name != "board"}
_MAIN_ROWS = ("code", "method", "rate", "gamma", "entropy")
_ADVANCED = "advanced"  # the row that shows or hides all the others
_DECIDE_THE_DEFAULTS = ("code", "method", "aids")


def _usual_names(spec: Spec) -> str:
    if not spec.usual_names:
        return ""
    return f" Other libraries call it {' or '.join(spec.usual_names[:2])}."


def settings_glossary(settings: Settings) -> list[tuple[str, str]]:
    terms = []
    for name, value in settings.in_effect().items():
        spec = SPECS[name]
        meaning = f" {spec.help}. {spec.explanation}{_usual_names(spec)}"
        terms.append((f"{flag(name)}={value}", meaning))
    return terms


def check_file_exists(text: str) -> None:
    # Path.is_file raises an error for a name that is too long, and this does not.
    if not os.path.isfile(typed_path(text)):  # noqa: PTH113
        raise UserError(f"there is no file called {quoted(text.strip())}")


class SettingsForm(Dialog[Choices]):
    """It has one row for each setting that applies. Typing changes the row under the cursor.

    It opens with the last run's choices. Those that came from the `preset` are dropped when the
    code, the method or the aids change, because they were tuned for the old ones.
    """

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("left", "cycle(-1)", show=False, priority=True),
        Binding("right", "cycle(1)", show=False, priority=True),
    ]
    AUTO_FOCUS = "Field"
    keys_help = "↑↓ setting · ←→ or type a value · Enter starts · Esc cancels"

    def __init__(
        self,
        board: Board,
        device: str,
        last: Mapping[str, str],
        preset: Mapping[str, str],
        last_code: Code | None = None,
    ) -> None:
        super().__init__(f"New run on {board}")
        self._board = board
        self._device = device
        self._last = last
        self._last_code = last_code
        last_run_used_preset = len(preset.items() & last.items()) > len(preset) / 2
        self._preset = preset if last_run_used_preset else {}
        self._typed: Choices = {}
        self._settings = choose_settings({"board": board}, device)
        self._rows: list[str] = []
        self._row = "method"

    def contents(self) -> ComposeResult:
        menu = OptionList(compact=True)
        menu.can_focus = False
        yield menu
        yield PlainLabel(id="meaning")
        yield Field()
        yield Button("Start", "primary", compact=True)

    def on_mount(self) -> None:
        self._go_to(self._row)

    @property
    def _choices(self) -> Choices:
        merged = self._kept_choices() | self._typed
        return {name: text for name, text in merged.items() if text}

    def _kept_choices(self) -> Choices:
        """The last run's choices that still apply."""
        now = {**self._last, **self._typed}
        if all(now.get(name, "") == self._last.get(name, "") for name in _DECIDE_THE_DEFAULTS):
            return dict(self._last)
        method = (now.get("method") or Settings.method).lower()
        kept = {}
        for name, text in self._last.items():
            applies = name not in SPECS or method in SPECS[name].methods
            if applies and self._preset.get(name) != text:
                kept[name] = text
        return kept

    def _settings_for(self, choices: Mapping[str, str]) -> Settings:
        """This runs no file. Only the code that the last run loaded can change the defaults."""
        code = self._last_code if choices.get("code") == self._last.get("code") else None
        return choose_settings({**choices, "board": self._board, "code": code}, self._device)

    def _update_settings(self, choices: Choices) -> None:
        try:
            self._settings = self._settings_for(choices)
        except UserError:
            # The rows must follow the method, even while another value is wrong.
            main = {name: choices[name] for name in _DECIDE_THE_DEFAULTS if name in choices}
            with suppress(UserError):
                self._settings = self._settings_for(main)
            raise

    def _show_rows(self) -> None:
        choices = self._choices
        with self.problems_shown():
            self._update_settings(choices)
        values = {"code": "none"} | self._settings.in_effect() | choices
        names = [name for name in _SPECS if name in values or name == self._row]
        advanced = [name for name in names if name not in _MAIN_ROWS]
        self._rows = [*(name for name in _MAIN_ROWS if name in names), _ADVANCED]
        if self.has_class(_ADVANCED):
            self._rows += advanced

        options = []
        for name in self._rows:
            if name == _ADVANCED:
                options.append(self._advanced_option(advanced, choices))
            else:
                options.append(_option(name, values.get(name, ""), name in choices))
        menu = self.query_one(OptionList)
        menu.set_options(options)
        with menu.prevent(OptionList.OptionHighlighted):
            menu.highlighted = self._rows.index(self._row)
        self._explain_row()

    def _advanced_option(self, names: list[str], choices: Choices) -> Content:
        arrow = "▾" if self.has_class(_ADVANCED) else "▸"
        summary = f"{len(names)} more settings"
        if changed := sum(name in choices for name in names):
            summary += f", {changed} changed"
        return line((f"{arrow} {_ADVANCED}".ljust(26), "bold"), (summary, "dim"))

    def _explain_row(self) -> None:
        label = self.query_one("#meaning", PlainLabel)
        if self._row == _ADVANCED:
            label.show(("A * marks a value that was chosen, and is not a default.", MUTED))
            return
        spec = _SPECS[self._row]
        meaning = spec.explanation
        if self._row == "method":
            meaning += f" This one is {self._settings.declared.summary}."
        name = (f"{flag(self._row)}: ", "bold $accent")
        label.show(line(name, meaning, (_usual_names(spec), MUTED)))

    def _fill_field(self) -> None:
        field = self.query_one(Field)
        with field.prevent(Input.Changed):
            field.value = self._choices.get(self._row, "")
        if self._row == _ADVANCED:
            field.placeholder = "Enter or → shows or hides them"
        elif self._row == "code":
            field.placeholder = "type a file's name, or press → to pick one"
        else:
            field.placeholder = _SPECS[self._row].accepts or "type here; empty means the default"
        field.select_all()

    def _set_value(self, text: str) -> None:
        self._typed[self._row] = text.strip()
        self._show_rows()

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._row == _ADVANCED:
            self._fill_field()
        elif event.value.strip() != self._choices.get(self._row, ""):
            self._set_value(self.query_one(Field).value)

    def _go_to(self, row: str) -> None:
        self._row = row
        self._show_rows()
        self._fill_field()

    def action_move(self, change: int) -> None:
        index = self._rows.index(self._row) + change
        self._go_to(self._rows[index % len(self._rows)])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        clicked = self._rows[event.option_index]
        was_current = clicked == self._row
        self._go_to(clicked)
        if was_current or clicked == _ADVANCED:
            self.action_cycle(1)

    def action_cycle(self, change: int) -> None:
        if self._row == _ADVANCED:
            self.toggle_class(_ADVANCED)
            self._show_rows()
            return
        if self._row == "code":
            self.ask(FilePicker("Your code", [".py"]), self._pick_value)
            return
        words = _SPECS[self._row].words
        if len(words) > 1:
            value = self._choices.get(self._row, self._settings.formatted()[self._row])
            index = words.index(value) + change if value in words else 0
            self._pick_value(words[index % len(words)])

    def _pick_value(self, text: str) -> None:
        self._set_value(text)
        self._fill_field()

    def on_input_submitted(self) -> None:
        if self._row == _ADVANCED:
            self.action_cycle(1)
        else:
            self.on_button_pressed()

    def on_button_pressed(self) -> None:
        choices = self._choices
        with self.problems_shown():
            settings = self._settings_for(choices)
            if "code" in choices:
                check_file_exists(choices["code"])
            if not settings.self_play:
                with suppress(CodeNotNamedError):  # That code is run after the form has closed.
                    load_stored(settings.opponent, self._board)
            self.action_finish(choices)


def _option(name: str, value: str, was_chosen: bool) -> Content:
    spec = _SPECS[name]
    if was_chosen:
        value += "*"
    description = spec.help
    if spec.usual_names:
        description += f" ({spec.usual_names[0]})"
    return line(f"{flag(name):14}", (f"{value:11} ", "bold"), (description, "dim"))
