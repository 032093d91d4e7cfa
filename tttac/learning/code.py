"""A user's own parts of the learner. A profile stores only their names, and never runs them."""

import inspect
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import ModuleType
from typing import Any

from tttac.learning.method import Method
from tttac.support.errors import UserError, printable, quoted

FUNCTIONS = {
    "action_distribution": ("logits", "legal"),
    "state_value": ("probs", "q"),
    "epsilon_greedy": ("q", "legal", "epsilon"),
    "discounted_returns": ("rewards", "dones", "gamma"),
    "td_error": ("rewards", "values", "next_values", "dones", "gamma"),
    "n_step_returns": ("rewards", "next_values", "dones", "gamma", "n"),
    "gae": ("rewards", "values", "next_values", "dones", "gamma", "lam"),
    "q_target": ("rewards", "next_q", "next_legal", "dones", "gamma"),
}
"""The functions of `algorithm.py`, with their arguments."""

PARTS = {
    "loss": ("batch", "settings"),
    "Model": ("board",),
    "train": ("model", "env", "settings"),
    **FUNCTIONS,
}
"""Everything that a user's file may define."""

CODE_ARGUMENTS = ("code", *(part.lower() for part in PARTS))
"""In Python, `code` names a file, and the others pass one part, as in `model=Model`."""


@dataclass(frozen=True)
class Code:
    name: str
    parts: tuple[str, ...]
    """The names of what it defines, in the order of `PARTS`."""
    definitions: Mapping[str, Callable[..., Any]] = field(default_factory=dict, compare=False)
    """The functions and the class themselves. This is empty in a profile."""
    method: Method | None = field(default=None, compare=False)
    """The file's `METHOD`, if it is a copy of a method's file."""
    unused_networks: tuple[str, ...] = field(default=(), compare=False)
    """Network classes that the file defines under a name other than `Model`."""

    @classmethod
    def from_file(cls, file: object) -> "Code":
        """This runs the file."""
        from tttac.usercode import run_file

        module = run_file(file)
        name = Path(str(module.__file__)).name
        definitions = _parts_in(module)
        networks = () if "Model" in definitions else _network_classes_in(module)
        if not definitions and networks:
            raise UserError(f"{quoted(name)}: rename the class {networks[0]} to Model")
        if not definitions:
            raise UserError(
                f"{quoted(name)} defines neither loss(batch, settings) nor Model, "
                f"nor any of train, {', '.join(FUNCTIONS)}"
            )
        method = vars(module).get("METHOD")
        if not isinstance(method, Method):
            method = None
        return cls.of(definitions, name, method, networks)

    @classmethod
    def of(
        cls,
        definitions: Mapping[str, Any],
        name: str = "",
        method: Method | None = None,
        unused_networks: tuple[str, ...] = (),
    ) -> "Code":
        for part, definition in definitions.items():
            if part == "Model" and (not callable(definition) or _is_network(definition)):
                raise UserError(
                    "the model must be a class, as in model=Model, to call with the board"
                )
            if not callable(definition):
                arguments = ", ".join(PARTS[part])
                raise UserError(
                    f"{part} must be a function of ({arguments}), not {quoted(definition)}"
                )
        parts = tuple(part for part in PARTS if part in definitions)
        own_names = [getattr(definitions[part], "__name__", "your code") for part in parts]
        name = printable(name or " and ".join(own_names))[:100]
        return cls(name, parts, dict(definitions), method, unused_networks)

    @property
    def has_loss(self) -> bool:
        return "loss" in self.parts

    @property
    def has_model(self) -> bool:
        return "Model" in self.parts

    @property
    def has_loop(self) -> bool:
        return "train" in self.parts

    @property
    def description(self) -> str:
        """Such as "loss and Model"."""
        return " and ".join(self.parts)

    @property
    def loaded(self) -> bool:
        """False for the code that a profile only remembers."""
        return bool(self.definitions)

    def mentions(self, name: str) -> bool:
        """Whether one of its functions uses an attribute or a global of this name."""
        functions = [x for x in self.definitions.values() if inspect.isfunction(x)]
        return any(name in function.__code__.co_names for function in functions)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot import functions from a file or a notebook by name.
        from tttac.learning.pickling import pickled

        values = [getattr(self, each.name) for each in fields(self)]
        return _unpickle_code, (pickled(values),)


def _unpickle_code(pickled_values: bytes) -> Code:
    return Code(*pickle.loads(pickled_values))


def accepts_arguments_of(part: str, definition: Callable[..., Any]) -> bool:
    try:
        inspect.signature(definition).bind(*PARTS[part])
    except (TypeError, ValueError):
        return False
    return True


def _parts_in(module: ModuleType) -> dict[str, Any]:
    found = {part: vars(module)[part] for part in PARTS if vars(module).get(part) is not None}
    has_main_part = "loss" in found or "Model" in found
    for part in ("train", *FUNCTIONS):
        definition = found.get(part)
        is_built_in = getattr(definition, "__module__", "").startswith("tttac.")
        # Beside a loss or a Model, a function with other arguments is the user's own helper.
        is_helper = has_main_part and not _fits(part, definition)
        if is_built_in or is_helper:
            found.pop(part, None)
    return found


def _fits(part: str, definition: Any) -> bool:
    if part == "train" and not inspect.isgeneratorfunction(definition):
        return False
    return callable(definition) and accepts_arguments_of(part, definition)


def _is_network(thing: object) -> bool:
    return hasattr(thing, "_parameters")  # This avoids importing torch for `isinstance`.


def _network_classes_in(module: ModuleType) -> tuple[str, ...]:
    classes = [thing for thing in vars(module).values() if inspect.isclass(thing)]
    own_classes = [each for each in classes if each.__module__ == module.__name__]
    return tuple(each.__name__ for each in own_classes if hasattr(each, "named_parameters"))


def code_of(given: Mapping[str, object]) -> Code | None:
    """The code among a run's arguments: a file that the user names, or parts that they pass."""
    passed = {part: given[part.lower()] for part in PARTS if given.get(part.lower()) is not None}
    file = given.get("code")
    if file is None:
        return Code.of(passed) if passed else None
    if passed:
        raise UserError("give either code, which is a file, or loss and model")
    return file if isinstance(file, Code) else Code.from_file(file)
