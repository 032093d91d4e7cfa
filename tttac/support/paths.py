"""Paths as people type them."""

import errno
import os
import re
import shlex
import sys
from pathlib import Path

from tttac.support.errors import UserError, quoted

_WINDOWS_BAD_NAME = (123, 206)  # These are ERROR_INVALID_NAME and ERROR_FILENAME_EXCED_RANGE.


def typed_path(typed: object) -> Path:
    """The absolute path that a user means. It need not exist."""
    if isinstance(typed, str):
        text = typed.strip()
    elif isinstance(typed, os.PathLike):
        text = os.fsdecode(typed)
    else:
        raise UserError(f"a path is text or a Path, not {type(typed).__name__}")
    if not text:
        raise UserError("the path is empty")
    try:
        path = Path(text)
        if text.startswith("~"):
            path = _in_home_folder(path)
        path = path.absolute()
        _check_name(path)
    except RuntimeError:
        problem = f"there is no home folder for {quoted(Path(text).parts[0])}"
    except ValueError:
        problem = "it has a character that no path can have"
    except OSError as error:
        problem = str(error.strerror)
    else:
        return path
    raise UserError(f"cannot use the path {quoted(text)}: {problem}")


def shell_argument(path: str) -> str:
    """A path as it is typed in a command. The Windows command prompt knows only double quotes."""
    if sys.platform != "win32":
        return shlex.quote(path)
    return path if re.fullmatch(r"[\w.:/\\-]+", path) else f'"{path}"'


def _in_home_folder(path: Path) -> Path:
    owner = Path(path.parts[0])
    # On Windows, expanduser guesses the folder of any user, even of one who does not exist.
    if owner.name != "~" and not owner.expanduser().is_dir():
        raise RuntimeError
    return path.expanduser()


def _check_name(path: Path) -> None:
    """The system knows its own limits. Any other failure is for whoever opens the file."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG or getattr(error, "winerror", 0) in _WINDOWS_BAD_NAME:
            raise
