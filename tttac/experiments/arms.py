"""The arms of a comparison, as people write them: `a2c steps=3 code="my loss.py"`."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tttac.game.board import Board
from tttac.learning.settings import Settings
from tttac.support.errors import UserError, quoted
from tttac.training.choosing import choose_settings, with_code_loaded

_QUOTED = r""""[^"]*"|'[^']*'"""
_WORD = re.compile(rf"""(?:(?P<name>[^\s,="']+)\s*=\s*)?(?P<value>{_QUOTED}|[^\s,]+)""")
_LONGEST = 2000
ArmGiven = str | Mapping[str, object]


class Arm(NamedTuple):
    label: str  # It begins with the method's name, so a spreadsheet never takes it for a formula.
    settings: Settings
    given: Mapping[str, object]  # with any code already loaded


def split_arms(text: str) -> list[str]:
    """Split at each `;` that is not inside a quoted value."""
    return [arm for arm in re.findall(rf"(?:=\s*(?:{_QUOTED})|[^;])+", text) if arm.strip()]


def read_arms(arms: Sequence[object], board: Board) -> dict[str, Settings]:
    """The settings of each arm, by its label.

    If one arm's code needs other defaults, every arm of the same method gets them too.
    """
    parsed = [read_arm(arm, board) for arm in arms]
    own_settings = [arm.settings for arm in parsed]
    return {arm.label: choose_settings(arm.given, compared_with=own_settings) for arm in parsed}


def read_arm(arm: object, board: Board) -> Arm:
    if isinstance(arm, Mapping):
        given = {str(name): value for name, value in arm.items() if value is not None}
    elif isinstance(arm, str) and len(arm) <= _LONGEST:
        given = _read_words(arm)
    else:
        raise UserError(f'arm {quoted(arm)}: must be short text, such as "a2c steps=3"')
    if given.keys() & {"seed", "board"}:
        raise UserError(f"arm {quoted(arm)}: all arms share the seeds and the board")
    changes = [
        f"{name}={_format_value(value)}" for name, value in given.items() if name != "method"
    ]
    if not all(change.isprintable() for change in changes):
        raise UserError(f"arm {quoted(arm)}: must be printable text")
    given = with_code_loaded(given) | {"board": board}
    settings = choose_settings(given)
    return Arm(" ".join([settings.method, *changes]), settings, given)


def _read_words(text: str) -> dict[str, object]:
    words = list(_WORD.finditer(text))
    given: dict[str, object] = {}
    for word in words:
        name = word["name"] or "method"
        value = word["value"]
        if re.fullmatch(_QUOTED, value):
            value = value[1:-1]
        given[name.lower()] = value
    if not words or len(given) < len(words):
        raise UserError(
            f"arm {quoted(text)}: give one method, then settings as name=value; "
            "put quotes around a value with spaces"
        )
    return given


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    text = str(getattr(value, "__name__", value))
    quote = "'" if '"' in text else '"'
    return f"{quote}{text}{quote}" if re.search(r"[\s,;]", text) else text
