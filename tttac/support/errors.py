"""The errors that are not bugs, and helpers for their messages."""

from types import UnionType


class UserError(Exception):
    """An error that the user can correct. Its message is one line that names the cause."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        from tttac.support.tracebacks import short_traceback  # That module imports this one.

        return short_traceback(self)


class NameTakenError(UserError):
    """Saving would replace something that is already there."""


class DivergedError(UserError):
    """Training diverged. The run has gone back to its last finite weights."""


class UserCodeError(UserError):
    """A user's own code failed. The message gives their file and line."""


class CodeNotNamedError(UserError):
    """Something stored mentions a .py file, and only the user can ask for it to be run."""


def check_type(name: str, given: object, kind: type | UnionType, wanted: str) -> None:
    """For the arguments of public calls: `check_type("name", name, str, "text")`."""
    if not isinstance(given, kind):
        raise UserError(f"{name} must be {wanted}, not {type(given).__name__}")


def printable(text: str) -> str:
    """Escape any control characters, so that a file's name cannot control the terminal."""
    return text if text.isprintable() else ascii(text)


def shortened(text: str, width: int, keep_end: int = 0) -> str:
    """At most `width` characters. "…" replaces what is cut, before the last `keep_end` ones."""
    if len(text) <= width:
        return text
    keep_start = max(width - 1 - keep_end, 0)
    return f"{text[:keep_start]}…{text[len(text) - keep_end :]}"


def quoted(text: object) -> str:
    """A user's text for a message: in quotes, shortened, and with control characters escaped."""
    short = shortened(str(text), width=80, keep_end=38)
    if short.isprintable():
        return repr(short).replace("\\\\", "\\")  # A Windows path keeps its single backslashes.
    return repr(short)
