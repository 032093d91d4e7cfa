"""A user's own agent: a function, or a .py file that defines one."""

import re
from pathlib import Path
from typing import NamedTuple

from tttac.agent.function import FunctionPlayer
from tttac.game.board import CLASSIC, Board
from tttac.learning.settings import SPECS
from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path
from tttac.usercode import UserCode, run_file

_FILE_AND_NAME = re.compile(r"(?P<file>.*\.py)(\s*:\s*(?P<name>\w+))?", re.IGNORECASE)


class Source(NamedTuple):
    """`FILE.py` or `FILE.py:NAME`."""

    path: Path
    name: str | None

    @classmethod
    def parse(cls, text: str) -> "Source | None":
        match = _FILE_AND_NAME.fullmatch(text.strip())
        return cls(typed_path(match["file"]), match["name"]) if match else None

    def __str__(self) -> str:
        return f"{self.path}:{self.name}" if self.name else str(self.path)

    def run(self) -> FunctionPlayer:
        module = run_file(self.path)
        name = self.name or "policy"
        found = vars(module).get(name)
        if not is_own_agent(found):
            hint = ""
            if not self.name and vars(module).keys() & {"loss", "Model"}:
                hint = "; to train with its loss or Model, use --code"
            raise UserError(f"{quoted(self.path.name)} has no function {name}(position){hint}")
        return own_player(found, module=module)


def is_own_agent(thing: object) -> bool:
    return callable(thing) or callable(getattr(thing, "policy", None))


def own_player(thing: object, value: object = None, module: object = None) -> FunctionPlayer:
    """From a function, or from an object that has a `policy`.

    `value`, `BOARD` and `GAMMA` are optional, on that object or else in its file.
    """

    def declared(name: str, default: object) -> object:
        with UserCode(name, module):
            return getattr(thing, name, getattr(module, name, default))

    if value is not None and not callable(value):
        raise UserError(f"value must be a function of a position, not {type(value).__name__}")
    policy = getattr(thing, "policy", None)
    policy = policy if callable(policy) else thing
    critic = declared("value", None) if value is None else value
    assert callable(policy)
    return FunctionPlayer(
        Board.parse(str(declared("BOARD", CLASSIC))),
        policy,
        critic if callable(critic) else None,
        gamma=SPECS["gamma"].read("GAMMA", declared("GAMMA", 1)),
        declares_board=declared("BOARD", None) is not None,
        owner=module,
    )
