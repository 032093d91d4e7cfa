"""The one kind of error that is not a bug."""

from types import UnionType


class UserError(Exception):
    """Something the user can put right. Its message is one line that names the cause."""


class NameTakenError(UserError):
    """Saving would replace something that is already there."""


class DivergedError(UserError):
    """Training blew up. The run has gone back to its last good weights."""


class UserCodeError(UserError):
    """A user's own code failed. The message gives their file and line."""


class CodeNotNamedError(UserError):
    """Something stored mentions a .py file, and only the user can ask for it to be run."""


def check_type(name: str, given: object, kind: type | UnionType, wanted: str) -> None:
    """For the arguments of public calls: `check_type("name", name, str, "text")`."""
    if not isinstance(given, kind):
        raise UserError(f"{name} must be {wanted}, not {type(given).__name__}")


def printable(text: str) -> str:
    """A name from a disk that anyone may write to, with any control characters spelled out."""
    return text if text.isprintable() else ascii(text)


def quoted(text: object) -> str:
    """A user's text made fit for a message: short, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= 80 else f"{text[:38]}…{text[-38:]}")
