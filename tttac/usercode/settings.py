"""The global settings of Python, NumPy and torch that a user's code can change."""

import os
import random
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class GlobalSetting(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], object]


def _torch_setting(getter: str, setter: str, default: object) -> GlobalSetting:
    """Reading it does not import torch."""

    def read() -> object:
        function = getattr(sys.modules.get("torch"), getter, None)
        return function() if function else default

    def write(value: object) -> None:
        import torch

        getattr(torch, setter)(value)

    return GlobalSetting(read, write)


def _read_dtype() -> str:
    function = getattr(sys.modules.get("torch"), "get_default_dtype", None)
    return str(function()) if function else "torch.float32"


def _write_dtype(name: str) -> None:
    import torch

    torch.set_default_dtype(getattr(torch, name.removeprefix("torch.")))


def _read_working_folder() -> str:
    try:
        return os.getcwd()  # noqa: PTH109 (Path.cwd is several times slower)
    except FileNotFoundError:  # The folder has been deleted.
        return str(Path.home())


def _write_warning_filters(filters: list[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]


def _read_numpy_generator() -> tuple[Any, ...]:
    name, keys, *rest = np.random.get_state()
    return (name, np.asarray(keys).tolist(), *rest)


PROCESS_SETTINGS = {
    "working folder": GlobalSetting(_read_working_folder, os.chdir),
    "default dtype": GlobalSetting(_read_dtype, _write_dtype),
    "recursion limit": GlobalSetting(sys.getrecursionlimit, sys.setrecursionlimit),
    "warning filters": GlobalSetting(lambda: list(warnings.filters), _write_warning_filters),
    "anomaly detection": _torch_setting("is_anomaly_enabled", "set_anomaly_enabled", False),
    "deterministic algorithms": _torch_setting(
        "are_deterministic_algorithms_enabled", "use_deterministic_algorithms", False
    ),
}
THREAD_SETTINGS = {
    "numpy errors": GlobalSetting(np.geterr, lambda errors: np.seterr(**errors)),
    "gradients": _torch_setting("is_grad_enabled", "set_grad_enabled", True),
}
# torch's generator is not here, because a run's seed must decide a Model's first weights.
GENERATORS = {
    "random": GlobalSetting(random.getstate, random.setstate),
    "numpy.random": GlobalSetting(_read_numpy_generator, lambda state: np.random.set_state(state)),
}


def apply_changes(settings: dict[str, GlobalSetting], changes: dict[str, Any]) -> dict[str, Any]:
    """Apply a user's values, and return the values from before."""
    before = {name: setting.read() for name, setting in settings.items()}
    for name, value in changes.items():
        if name in settings:
            try:
                settings[name].write(value)
            except OSError:  # The user's working folder has been deleted.
                continue
    return before


def undo_changes(
    settings: dict[str, GlobalSetting], changes: dict[str, Any], before: dict[str, Any]
) -> None:
    """Put back the values from before, and note the user's own in `changes`."""
    for name, old_value in before.items():
        value = settings[name].read()
        if value == old_value:
            changes.pop(name, None)
        else:
            changes[name] = value
            settings[name].write(old_value)
