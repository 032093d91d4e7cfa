"""The imports and the global settings that belong to one user's file in a shared process.

They are installed before each call of the file's code, and removed after the call.
"""

import os
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from tttac.support.libraries import is_library, is_standard
from tttac.usercode.settings import (
    GENERATORS,
    PROCESS_SETTINGS,
    THREAD_SETTINGS,
    apply_changes,
    undo_changes,
)

ATTRIBUTE = "__tttac_environment__"
_LONGEST_WAIT = 1.0  # In seconds. Code that is stuck in one thread must not block the others.

_one_call_at_a_time = threading.RLock()
_switching = threading.RLock()
_entered: list["Environment"] = []  # The last one is installed.


class Environment:
    def __init__(self, folder: Path, changes: dict[str, Any] | None = None) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self.changes = changes or {"import path": [str(folder)], "variables": {}}
        self._neighbours = {module.name for module in pkgutil.iter_modules([str(folder)])}
        # Generators are slow to copy, so only those that the first call uses become its own.
        self._settings = PROCESS_SETTINGS | GENERATORS

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process imports the neighbours again."""
        return Environment, (self.folder, self.changes)

    @contextmanager
    def entered(self) -> Iterator[None]:
        has_lock = _one_call_at_a_time.acquire(timeout=_LONGEST_WAIT)
        try:
            _switch(self, entering=True)
            before = apply_changes(THREAD_SETTINGS, self.changes)
            try:
                yield
            finally:
                undo_changes(THREAD_SETTINGS, self.changes, before)
                _switch(self, entering=False)
        finally:
            if has_lock:
                _one_call_at_a_time.release()

    def _install(self) -> None:
        self._outer_settings = apply_changes(self._settings, self.changes)
        self._outer_variables = _variables().copy()
        os.environ.update(self.changes["variables"])
        self._install_import_path()
        self._install_modules()

    def _uninstall(self) -> None:
        self._uninstall_modules()
        self._uninstall_import_path()
        self._restore_variables()
        undo_changes(self._settings, self.changes, self._outer_settings)
        for name in GENERATORS.keys() - self.changes.keys():
            self._settings.pop(name, None)

    def _install_import_path(self) -> None:
        self._outer_path = sys.path
        self._outer_dont_write_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True  # Cached bytecode can hide an edit within the same second.
        # The standard library comes first, so that a `random.py` beside the file is never run.
        standard = [folder for folder in sys.path if is_standard(folder)]
        others = [folder for folder in sys.path if not is_standard(folder)]
        sys.path = [*standard, *self.changes["import path"], *others]

    def _uninstall_import_path(self) -> None:
        self.changes["import path"] = self._own_folders()
        for folder in self.changes["import path"]:
            if not os.path.isabs(folder):  # noqa: PTH117 (Path is slower)
                sys.path_importer_cache.pop(folder, None)
        sys.path = self._outer_path
        sys.dont_write_bytecode = self._outer_dont_write_bytecode

    def _own_folders(self) -> list[str]:
        own = self.changes["import path"]
        folders = dict.fromkeys(str(folder) for folder in sys.path)
        return [folder for folder in folders if folder in own or folder not in self._outer_path]

    def _install_modules(self) -> None:
        hidden = [name for name in self.modules if name in sys.modules]
        for package in self._neighbours & sys.modules.keys():
            if self._is_from_another_folder(package):
                hidden += [name for name in list(sys.modules) if _package_of(name) == package]
        self._outer_modules = {name: sys.modules[name] for name in hidden}
        for name in self._outer_modules.keys() - self.modules.keys():
            del sys.modules[name]
        sys.modules.update(self.modules)
        self._module_count = len(sys.modules)

    def _uninstall_modules(self) -> None:
        if len(sys.modules) != self._module_count:
            self._adopt_new_modules()
        for name in self.modules.keys() - self._outer_modules.keys():
            sys.modules.pop(name, None)
        sys.modules.update(self._outer_modules)

    def _adopt_new_modules(self) -> None:
        """The modules that were imported from its own folders become its own."""
        folders = {Path(folder).absolute() for folder in self._own_folders()}
        # A dictionary keeps the order of insertion, so the new modules are the last ones.
        for name, module in list(sys.modules.items())[self._module_count :]:
            package = _package_of(name)
            places = [place for place in _places(package) if not is_library(place)]
            if package in self.modules or any(Path(place).parent in folders for place in places):
                self.modules[name] = module

    def _is_from_another_folder(self, package: str) -> bool:
        """Whether a module with a neighbour's name was imported from another user's folder."""
        places = [place for place in _places(package) if not is_library(place)]
        return any(Path(place).parent != self.folder for place in places)

    def _restore_variables(self) -> None:
        if _variables() == self._outer_variables:
            return
        outer = {}
        for key, value in self._outer_variables.items():
            outer[os.fsdecode(key)] = os.fsdecode(value)
        self.changes["variables"] = dict(os.environ.items() - outer.items())
        for key in os.environ.keys() - outer.keys():
            del os.environ[key]
        os.environ.update(outer.items() - os.environ.items())


def _switch(environment: Environment, entering: bool) -> None:
    """Calls can be nested, and those of different threads can end in any order."""
    with _switching:
        before = _entered[-1] if _entered else None
        if entering:
            _entered.append(environment)
        else:
            last = max(index for index, each in enumerate(_entered) if each is environment)
            del _entered[last]
        after = _entered[-1] if _entered else None
        if after is before:  # A user's loop calls the Model of the same file at every move.
            return
        if before:
            before._uninstall()
        if after:
            after._install()


def _variables() -> dict[Any, Any]:
    """The dictionary behind `os.environ`, which is far quicker to copy and to compare."""
    variables: dict[Any, Any] = vars(os.environ)["_data"]
    return variables


def _package_of(module_name: str) -> str:
    return module_name.partition(".")[0]


def _places(package: str) -> list[str]:
    """The file of a module, or the folders of a package."""
    spec = getattr(sys.modules.get(package), "__dict__", {}).get("__spec__")
    if spec is None or package == "__main__":
        return []
    return list(spec.submodule_search_locations or filter(None, [spec.origin]))


def environment_of(owner: object) -> Environment | None:
    """The environment of a module from `run_file`, or of a function, class or object in it."""
    for candidate in (type(owner), type(getattr(owner, "__self__", None)), owner):
        found = getattr(candidate, ATTRIBUTE, None)
        if isinstance(found, Environment):
            return found
    return None
