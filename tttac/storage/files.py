"""The data folder, and writing and locking files so that a crash loses nothing."""

import itertools
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from platformdirs import user_data_path

from tttac.support.errors import NameTakenError, UserError, quoted
from tttac.support.paths import typed_path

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


def with_retries(change: Callable[[], T]) -> T:
    """Windows refuses to replace, rename or delete a file for as long as anything reads it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return change()
        time.sleep(pause)
    return change()


def write_atomically(path: Path, data: bytes, like: Path | None = None) -> None:
    """After a crash at any moment, `path` holds either all of the old bytes or all of the new.

    A symlink is followed. The file keeps its permissions, or takes those of the file `like`.
    """
    target = Path(os.path.realpath(path))
    # Each file has one draft name, so the next save removes what a killed process left.
    draft = target.parent / f".{target.name}.draft"
    with explained("write", path):
        try:
            draft.unlink(missing_ok=True)
            with draft.open("wb") as file:
                _copy_permissions(like or target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with_retries(lambda: draft.replace(target))
        finally:
            with suppress(OSError):
                draft.unlink()


def _copy_permissions(source: Path, destination: Path) -> None:
    try:
        status = source.stat()
    except FileNotFoundError:
        return
    # Some file systems have no owners or modes, and only root may give a file to another user.
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(destination, -1, status.st_gid)
            os.chown(destination, status.st_uid, -1)
    with suppress(OSError):
        destination.chmod(stat.S_IMODE(status.st_mode))


def move_over(source: Path, target: Path) -> None:
    """Unlike renaming `source`, this keeps the permissions of `target` and follows a symlink."""
    with explained("move", source):
        write_atomically(target, source.read_bytes())
        with_retries(source.unlink)


def temporary_names(name: str) -> Iterator[str]:
    """The names to try for new work that must not replace `name` yet."""
    yield f"{name}-new"
    for number in itertools.count(2):
        yield f"{name}-new-{number}"


def try_lock(path: Path, wait: float = 0) -> "BaseFileLock | None":
    """Lock a file against other copies of the program. The lock ends when this process does."""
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
    lock = try_lock(path, wait)
    if not lock:
        raise UserError(refusal)
    try:
        yield
    finally:
        lock.release()
