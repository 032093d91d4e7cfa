"""A user's own loss or model. A profile keeps its name alone, and that name is never run."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tttac.errors import UserError, printable, quoted


@dataclass(frozen=True)
class Code:
    name: str
    has_loss: bool
    has_model: bool
    loss: Callable[..., Any] | None = field(default=None, compare=False)
    model: Callable[..., Any] | None = field(default=None, compare=False)
    method: str | None = field(default=None, compare=False)
    """The built-in method whose file this is a copy of."""

    @classmethod
    def from_file(cls, file: object) -> "Code":
        """Runs the file."""
        from tttac.usercode import run_file

        module = run_file(file)
        name = os.path.basename(str(module.__file__))  # noqa: PTH119
        loss, model = (getattr(module, part, None) for part in ("loss", "Model"))
        if loss is None and model is None:
            raise UserError(f"{quoted(name)} defines neither loss(batch, settings) nor Model")
        return cls.of(loss, model, name, getattr(getattr(module, "METHOD", None), "name", None))

    @classmethod
    def of(cls, loss: Any, model: Any, name: str = "", method: str | None = None) -> "Code":
        if loss is not None and not callable(loss):
            raise UserError(f"loss must be a function of (batch, settings), not {quoted(loss)}")
        if model is not None and (not callable(model) or hasattr(model, "_parameters")):
            raise UserError("the model must be a class, as in model=Model, to call with the board")
        names = [getattr(part, "__name__", "your code") for part in (loss, model) if part]
        name = printable(name or " and ".join(names))[:100]
        return cls(name, loss is not None, model is not None, loss, model, method)

    @property
    def parts(self) -> str:
        return " and ".join(["loss"] * self.has_loss + ["Model"] * self.has_model)

    @property
    def loaded(self) -> bool:
        """False for what a profile remembers."""
        return self.loss is not None or self.model is not None

    def __reduce__(self) -> tuple[Any, ...]:
        # Functions from a file or a notebook cannot be imported by name in another process.
        import cloudpickle

        return _from_pickled, (cloudpickle.dumps(vars(self)),)


def _from_pickled(fields: bytes) -> Code:
    import cloudpickle

    return Code(**cloudpickle.loads(fields))


def code_of(code: object = None, loss: object = None, model: object = None) -> Code | None:
    """From a file that the user names, or from a function and a class that they pass."""
    if code is None:
        return None if loss is None and model is None else Code.of(loss, model)
    if loss is not None or model is not None:
        raise UserError("give either code, which is a file, or loss and model")
    return code if isinstance(code, Code) else Code.from_file(code)
