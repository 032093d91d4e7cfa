"""Tic-tac-toe actor-critic: `load` an agent, `train` one, or `judge` a policy of your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tttac.errors import UserError

if TYPE_CHECKING:
    from tttac.api.agents import Agent, Analysis, judge, load
    from tttac.api.training import Trained, train

__version__ = "0.3.0"
__all__ = ["Agent", "Analysis", "Trained", "UserError", "judge", "load", "train"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name not in __all__:
        raise AttributeError(f"module 'tttac' has no attribute {name!r}")
    module = "training" if name in ("train", "Trained") else "agents"
    return getattr(import_module(f"tttac.api.{module}"), name)
