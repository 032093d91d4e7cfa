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
    label: str  # begins with the method's name, so a spreadsheet never takes it for a formula
    settings: Settings
    given: Mapping[str, object]  # with any code already loaded


def split_arms(text: str) -> list[str]:
    """Arms with `;` between them."""
    return [arm for arm in re.findall(rf"(?:=\s*(?:{_QUOTED})|[^;])+", text) if arm.strip()]


def read_arms(arms: Sequence[object], board: Board) -> dict[str, Settings]:
    """By label. If one arm's code needs other defaults, the arms of its method all get them."""
    read = [read_arm(arm, board) for arm in arms]
    alone = [arm.settings for arm in read]
    return {arm.label: choose_settings(arm.given, compared_with=alone) for arm in read}


def read_arm(arm: object, board: Board) -> Arm:
    if isinstance(arm, Mapping):
        given = {str(name): value for name, value in arm.items() if value is not None}
    elif isinstance(arm, str) and len(arm) <= _LONGEST:
        given = _read_words(arm)
    else:
        raise UserError(f'arm {quoted(arm)}: must be short text, such as "a2c steps=3"')
    if given.keys() & {"seed", "board"}:
        raise UserError(f"arm {quoted(arm)}: all arms share the seeds and the board")
    changes = [f"{name}={_spelled(value)}" for name, value in given.items() if name != "method"]
    if not all(change.isprintable() for change in changes):
        raise UserError(f"arm {quoted(arm)}: must be printable text")
    given = with_code_loaded(given) | {"board": board}
    settings = choose_settings(given)
    return Arm(" ".join([settings.method, *changes]), settings, given)


def _read_words(text: str) -> dict[str, object]:
    words = [(word["name"] or "method", word["value"]) for word in _WORD.finditer(text)]
    given: dict[str, object] = {
        name.lower(): value[1:-1] if re.fullmatch(_QUOTED, value) else value
        for name, value in words
    }
    if not words or len(given) < len(words):
        raise UserError(
            f"arm {quoted(text)}: give one method, then settings as name=value; "
            "put quotes round a value with spaces"
        )
    return given


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    text = str(getattr(value, "__name__", value))
    quote = "'" if '"' in text else '"'
    return f"{quote}{text}{quote}" if re.search(r"[\s,;]", text) else text
