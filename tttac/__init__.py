"""Tic-tac-toe actor-critic: `load` an agent, `train` one, or `judge` a policy of your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tttac.api import *  # noqa: F403

__version__ = "0.5.0"


def __getattr__(name: str) -> Any:
    # The public calls are imported on first use, so that the command line starts at once.
    api = import_module("tttac.api")
    if name != "__all__" and name not in api.__all__:
        raise AttributeError(f"module 'tttac' has no attribute {name!r}")
    return getattr(api, name)


def __dir__() -> list[str]:
    return [*import_module("tttac.api").__all__, "__version__"]
