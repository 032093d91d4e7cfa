"""How a setting is declared, read from what people type, and spelled again."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tttac.errors import UserError, quoted
from tttac.game.board import Board

if TYPE_CHECKING:
    from tttac.learning.settings import Settings

_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class Condition(NamedTuple):
    holds: Callable[["Settings"], bool]
    needs: str


@dataclass(frozen=True)
class Spec:
    """What one setting accepts, and where it applies."""

    kind: type
    help: str
    span: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    default: Any = None  # for `a2c` on 3×3, or for the method that declares the setting
    explanation: str = ""  # a sentence for someone who meets the word for the first time
    methods: tuple[str, ...] = ()  # filled in from what each method says that it takes
    condition: Condition | None = None
    fixed: bool = False  # cannot change once a run has begun
    aliases: dict[str, Any] = field(default_factory=dict)

    @property
    def words(self) -> list[str]:
        """The values that are not numbers."""
        return [*self.choices, *self.aliases, *(("on", "off") if self.kind is bool else ())]

    @property
    def accepts(self) -> str:
        if self.span:
            low, high = (f"{bound:,}" for bound in self.span)
            return ", or ".join([f"{low} to {high}", *self.aliases])
        return ", ".join(self.words)

    def read(self, name: str, given: object) -> Any:
        """A value, from text or from Python, checked against this declaration."""
        text = str(given).strip()
        if self.kind is Board:
            return Board.parse(text)
        if self.kind is str and not self.choices:
            if not text or not text.isprintable():
                raise UserError(f"{flag(name)} {quoted(text)}: must be printable text")
            return "self" if text.lower() == "self" else text
        words = _SWITCH if self.kind is bool else self.aliases | {c: c for c in self.choices}
        if text.lower() in words:
            return words[text.lower()]
        if self.span:
            try:
                number = self.kind(text)
            except ValueError:
                number = math.nan
            if self.span[0] <= number <= self.span[1]:
                return number
        noun = {int: "a whole number from", float: "a number from"}.get(self.kind, "one of")
        raise UserError(f"{flag(name)} {quoted(text)}: must be {noun} {self.accepts}")

    def spell(self, value: object) -> str:
        """The text that `read` turns into this value."""
        if isinstance(value, bool):
            return "on" if value else "off"
        return next((word for word, meant in self.aliases.items() if meant == value), str(value))


def flag(name: str) -> str:
    return "lambda" if name == "lam" else name.replace("_", "-")
