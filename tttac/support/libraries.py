"""Telling the files of Python and its installed libraries from a user's own."""

import os
import site
import sys
import sysconfig
from functools import lru_cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


@lru_cache(maxsize=1024)
def is_library(file: str) -> bool:
    if file.startswith("<frozen") or file in ("built-in", "frozen") or is_standard(file):
        return True
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return any(Path(file).is_relative_to(folder) for folder in [*folders, str(_PACKAGE)])


@lru_cache(maxsize=1024)
def is_standard(folder: str) -> bool:
    """Whether this entry of `sys.path` holds a part of the standard library."""
    path = Path(folder)
    return path.name in ("lib-dynload", "DLLs") or path == Path(sysconfig.get_path("stdlib"))


def without_working_folder(folders: list[str]) -> list[str]:
    """An import path in which a stray `random.py` cannot be found."""
    working_folder = Path.cwd().resolve()
    if working_folder == _PACKAGE.parent.resolve():
        # tttac is run from its own source, and a child may find it nowhere else.
        return list(dict.fromkeys([*folders, str(working_folder)]))
    return [folder for folder in folders if Path(folder).resolve() != working_folder]


def child_variables() -> dict[str, str]:
    """The environment variables that keep a new Python from importing from the working folder."""
    folders = [] if sys.flags.ignore_environment else os.getenv("PYTHONPATH", "").split(os.pathsep)
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(without_working_folder(folders))}
