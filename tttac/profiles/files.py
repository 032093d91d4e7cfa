"""Where things are kept, and how they get there safely."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from platformdirs import user_data_path

from tttac.errors import NameTakenError, UserError, quoted
from tttac.paths import typed_path

if TYPE_CHECKING:
    from filelock import BaseFileLock

SUFFIX = ".safetensors"
BUNDLED = Path(__file__).parent / "bundled"
_PAUSES = [0.002 * 2**doublings for doublings in range(10)]  # two seconds in all
T = TypeVar("T")


def home() -> Path:
    chosen = os.environ.get("TTTAC_HOME", "").strip()
    return typed_path(chosen) if chosen else user_data_path("tttac", appauthor=False)


def stored_in(folder: Path) -> list[Path]:
    """The profile files in a folder, which need not exist yet."""
    with explained("read", folder), suppress(FileNotFoundError):
        return [path for path in folder.iterdir() if path.name.endswith(SUFFIX)]
    return []


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Turn a failure of the file system into a message."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot {action} {quoted(path)}: {error.strerror or error}") from None


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuse a file that the user names before any work is spent on it."""
    with explained("write", path):
        if not path.parent.is_dir():
            raise UserError(f"cannot write {quoted(path)}: its folder does not exist")
        if path.exists() and not path.is_file():
            raise UserError(f"cannot write {quoted(path)}: it is not a file")
        if path.exists() and not overwrite:
            raise NameTakenError(f"{quoted(path)} already exists")


def patiently(change: Callable[[], T]) -> T:
    """Windows refuses to replace, rename or delete a file for as long as anything reads it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return change()
        time.sleep(pause)
    return change()


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash at any moment, `path` holds either all of the old bytes or all of the new."""
    # One draft name for each file, so the next save clears what a killed one left.
    draft = path.parent / f".{path.name}.draft"
    with explained("write", path):
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: draft.replace(path))
        finally:
            with suppress(OSError):
                draft.unlink()


def try_lock(path: Path, wait: float = 0) -> "BaseFileLock | None":
    """Claim a file against other copies of the program. The claim ends if this one dies."""
    from filelock import FileLock, Timeout

    with explained("write in", path.parent):
        (path.parent / ".locks").mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.parent / ".locks" / f"{path.stem.casefold()}.lock", thread_local=False)
        try:
            lock.acquire(timeout=wait)
        except Timeout:
            return None
    return lock


@contextmanager
def locked(path: Path, refusal: str, wait: float = 0) -> Iterator[None]:
    if not (lock := try_lock(path, wait)):
        raise UserError(refusal)
    try:
        yield
    finally:
        lock.release()
