"""The arms of a comparison, as people write them: `a2c steps=3 code="my loss.py"`."""

import re
from typing import NamedTuple

from tttac.errors import UserError, quoted
from tttac.game.board import Board
from tttac.learning.defaults import choose_settings
from tttac.learning.settings import Settings

_QUOTED = r""""[^"]*"|'[^']*'"""
_WORD = re.compile(rf"""(?:(?P<name>[^\s,="']+)\s*=\s*)?(?P<value>{_QUOTED}|[^\s,]+)""")
_LONGEST = 2000


class Arm(NamedTuple):
    label: str  # begins with the method's name, so a spreadsheet never takes it for a formula
    settings: Settings


def split_arms(text: str) -> list[str]:
    """Arms with `;` between them."""
    return [arm for arm in re.findall(rf"(?:=\s*(?:{_QUOTED})|[^;])+", text) if arm.strip()]


def read_arm(text: object, board: Board) -> Arm:
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise UserError(f'arm {quoted(text)}: must be short text, such as "a2c steps=3"')
    words = [(word["name"] or "method", word["value"]) for word in _WORD.finditer(text)]
    given = {name.lower(): _unquoted(value) for name, value in words}
    if not words or len(given) < len(words) or given.keys() & {"seed", "board"}:
        raise UserError(
            f"arm {quoted(text)}: give one method, then settings other than seed or board; "
            "put quotes round a value with spaces"
        )
    if not all(value.isprintable() for value in given.values()):
        raise UserError(f"arm {quoted(text)}: must be printable text")
    settings = choose_settings(given | {"board": board})
    changes = [f"{name}={_spelled(value)}" for name, value in given.items() if name != "method"]
    return Arm(" ".join([settings.method, *changes]), settings)


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(_QUOTED, value) else value


def _spelled(value: str) -> str:
    quote = "'" if '"' in value else '"'
    return f"{quote}{value}{quote}" if re.search(r"[\s,;]", value) else value
