"""How a setting is declared, how it is read from what people type, and how it is shown."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tttac.game.board import Board
from tttac.support.errors import UserError, quoted

if TYPE_CHECKING:
    from tttac.learning.settings import Settings

_BOOLEANS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class Condition(NamedTuple):
    """What else a run needs before a setting has an effect."""

    holds: Callable[["Settings"], bool]
    needs: str


@dataclass(frozen=True)
class Spec:
    """What one setting accepts, and where it applies."""

    kind: type
    help: str
    span: tuple[float, float] | None = None  # the smallest and the largest number
    choices: tuple[str, ...] = ()
    default: Any = None  # for `a2c` on 3×3, or for the method that declares the setting
    explanation: str = ""  # a sentence for someone who meets the setting for the first time
    methods: tuple[str, ...] = ()  # filled in from the `takes` of each method
    condition: Condition | None = None
    fixed: bool = False  # True if it cannot change when a run is resumed
    aliases: dict[str, Any] = field(default_factory=dict)  # words that stand for special values
    usual_names: tuple[str, ...] = ()  # in other libraries, with the most common one first

    @property
    def words(self) -> list[str]:
        """The values that are not numbers."""
        if self.kind is bool:
            return ["on", "off"]
        return [*self.choices, *self.aliases]

    @property
    def accepts(self) -> str:
        if self.span is None:
            return ", ".join(self.words)
        smallest, largest = self.span
        return ", or ".join([f"{smallest:,} to {largest:,}", *self.aliases])

    def read(self, name: str, given: object) -> Any:
        """The value that `given` stands for. It may be text or a Python value."""
        text = str(given).strip()
        word = text.lower()
        if self.kind is Board:
            return Board.parse(text)
        if self.kind is str and not self.choices:
            if not text or not text.isprintable():
                raise UserError(f"{flag(name)} {quoted(text)}: must be printable text")
            return "self" if word == "self" else text
        if self.kind is bool and word in _BOOLEANS:
            return _BOOLEANS[word]
        if word in self.choices:
            return word
        if word in self.aliases:
            return self.aliases[word]
        if self.span and self.span[0] <= self._number(text) <= self.span[1]:
            return self._number(text)
        wanted = {int: "a whole number from", float: "a number from"}.get(self.kind, "one of")
        raise UserError(f"{flag(name)} {quoted(text)}: must be {wanted} {self.accepts}")

    def _number(self, text: str) -> Any:
        try:
            return self.kind(text)
        except ValueError:
            return math.nan

    def format(self, value: object) -> str:
        """The text that `read` turns into this value."""
        if isinstance(value, bool):
            return "on" if value else "off"
        for word, meaning in self.aliases.items():
            if meaning == value:
                return word
        return str(value)


def flag(name: str) -> str:
    """A setting's name on the command line."""
    return "lambda" if name == "lam" else name.replace("_", "-")
