"""Running a user's own Python, which has the user's rights: only ever a file that they name."""

import importlib
import site
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType, TracebackType
from typing import TextIO

from tttac.errors import UserCodeError, UserError, printable, quoted
from tttac.paths import typed_path

_LONGEST_MESSAGE = 300
_one_file_at_a_time = threading.RLock()
_known_before: dict[Path, set[str]] = {}


class UserCode:
    """`with UserCode("policy"):` around a call of a user's code.

    Whatever it raises becomes a `UserCodeError` with their file and line. What it prints goes to
    standard error, because standard output is for results.
    """

    # Threads share sys.stdout, so the first to enter diverts it and the last to leave restores it.
    _lock = threading.Lock()
    _entered = 0
    _stdout: TextIO

    def __init__(self, what: str = "") -> None:
        self.what = what

    def __enter__(self) -> "UserCode":
        with UserCode._lock:
            if not UserCode._entered:
                UserCode._stdout, sys.stdout = sys.stdout, sys.stderr
            UserCode._entered += 1
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with UserCode._lock:
            UserCode._entered -= 1
            if not UserCode._entered:
                sys.stdout = UserCode._stdout
        if not isinstance(error, Exception | SystemExit) or isinstance(error, UserCodeError):
            return
        place = _place(error)
        if place or not isinstance(error, UserError | CancelledError):
            parts = place, _message(error)
            context = f" (in {self.what})" if self.what else ""
            raise UserCodeError(": ".join(filter(None, parts)) + context) from error


def _place(error: BaseException) -> str:
    """The last line of the user's own that led to an error."""
    places = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    libraries = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    libraries.append(str(Path(__file__).parent))
    for file, line in reversed(places):
        path = Path(file)
        if not (any(map(path.is_relative_to, libraries)) or file.startswith("<frozen")):
            in_notebook = path.parent.name.startswith("ipykernel") or file.startswith("<ipython")
            return f"{'your cell' if in_notebook else printable(path.name)}, line {line}"
    return ""


def _message(error: BaseException) -> str:
    text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    if len(text) > _LONGEST_MESSAGE:
        text = text[:_LONGEST_MESSAGE] + "…"
    if isinstance(error, SystemExit):
        return f"it called exit({printable(text)})"
    return f"{type(error).__name__}: {printable(text)}".removesuffix(": ")


def run_file(file: object) -> ModuleType:
    """Run a .py file as it is now, with the files that it imports from its own folder."""
    path = typed_path(file)
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"cannot run {quoted(file)}: it is not a file")
        source = path.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {quoted(file)}: {error.strerror}") from None
    module = ModuleType(f"tttac_user_{path.stem.replace('.', '_')}")
    module.__file__ = str(path)
    with _one_file_at_a_time, _importable(module, path.parent), UserCode():
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def _importable(module: ModuleType, folder: Path) -> Iterator[None]:
    """Nothing is cached afterwards, so an edit is seen and two folders' `helper.py` never mix."""
    _forget_neighbours(folder)  # those that a function imported since the last run
    wrote_bytecode = sys.dont_write_bytecode
    sys.modules[module.__name__] = module  # dataclasses look their module up
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for an import inside a function; last, to shadow nothing
        sys.modules.pop(module.__name__, None)
        _forget_neighbours(folder)


def _forget_neighbours(folder: Path) -> None:
    """What the program had imported before it first ran a file there stays."""
    known = _known_before.setdefault(folder, set(sys.modules))
    for name in [name for name in set(sys.modules) - known if _lives_in(folder, name)]:
        del sys.modules[name]


def _lives_in(folder: Path, module_name: str) -> bool:
    package = module_name.partition(".")[0]
    spec = getattr(sys.modules.get(package), "__dict__", {}).get("__spec__")
    if spec is None or package == "tttac":
        return False
    places = spec.submodule_search_locations or [spec.origin or ""]
    return any(Path(place).parent == folder for place in places)
