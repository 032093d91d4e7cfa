import pkgutil
import re
from dataclasses import replace
from importlib import import_module

import pytest
from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget

from tttac.ui import app as app_module
from tttac.ui.app import TttacApp
from tttac.ui.tabs import TABS

# Each letter's one meaning, as words of which its action or its description must have one.
MEANINGS = {
    "a": "agents tab",
    "b": "board",
    "c": "train|calm run|quick run",
    "d": "theme",
    "e": "edit",
    "f": "file|figure",
    "g": "game|play against",
    "h": "hint|overlay",
    "i": "more|information|detail",
    "j": "mistake",
    "k": "numpad",
    "l": "lab tab",
    "m": "sampl",
    "n": "new",
    "o": "as o",
    "p": "play tab",
    "q": "quit",
    "r": "again|reload|restart",
    "s": "save",
    "t": "train tab",
    "u": "undo",
    "v": "choose.*(agent|opponent)",
    "w": "course tab",
    "x": "as x",
    "y": "beat",
    "z": "hide",
}


def bindings_of(tab):
    """Those of every widget in the tab's folder. A dialog's keys are its own."""
    package = import_module(f"tttac.ui.{tab}")
    bindings = []
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for value in vars(import_module(found.name)).values():
            is_widget = isinstance(value, type) and issubclass(value, Widget)
            if is_widget and value.__module__ == found.name and not issubclass(value, Screen):
                bindings.extend(vars(value).get("BINDINGS", []))
    return bindings


@pytest.mark.parametrize("tab", [tab.name for tab in TABS])
def test_a_letter_has_one_meaning_on_every_tab(tab):
    assert bindings_of(tab)
    wrong = []
    for binding in Binding.make_bindings([*bindings_of(tab), *TttacApp.BINDINGS]):
        words = f"{binding.action} {binding.description} {binding.tooltip}".lower()
        is_letter = len(binding.key) == 1 and binding.key.isalpha()
        if is_letter and not re.search(MEANINGS[binding.key], words):
            wrong.append((binding.key, words))
    assert wrong == []


async def test_help_opens_with_the_keys_and_has_the_glossary_after_them(launch):
    async with launch() as app:
        existing = [tab for tab in TABS if tab.exists(app.app.shared)]
        for tab in reversed(existing):
            await app.press(tab.key, "?")
            await app.sees(f"Help: {tab.title}", "Keys on this tab")
            await app.press("i")
            await app.sees("Glossary", app.pane(tab.name).glossary()[0][0])
            await app.press("escape")


async def test_a_tab_may_be_absent_or_open_first(launch, monkeypatch):
    specs = {tab.name: tab for tab in TABS}
    specs["lab"] = replace(specs["lab"], exists=lambda shared: False)
    specs["agents"] = replace(specs["agents"], opens_first=lambda shared: True)
    monkeypatch.setattr(app_module, "TABS", list(specs.values()))
    async with launch(size=(80, 50)) as app:
        await app.sees("Profiles")
        await app.press("l", "?")
        await app.sees("Help: Agents", "Go to the Train tab")
        assert "Lab" not in app.text
