"""Tic-tac-toe actor-critic: `load` an agent, `train` one, or `judge` a policy of your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tttac.errors import UserError

if TYPE_CHECKING:
    from tttac.api.agents import Agent, Analysis, judge, load
    from tttac.api.check import Verdict, check
    from tttac.api.compare import Comparison, compare
    from tttac.api.figures import plot
    from tttac.api.games import review
    from tttac.api.grades import Tournament
    from tttac.api.tournament import tournament
    from tttac.api.training import Trained, train

__version__ = "0.4.0"
__all__ = [
    "Agent",
    "Analysis",
    "Comparison",
    "Tournament",
    "Trained",
    "UserError",
    "Verdict",
    "check",
    "compare",
    "judge",
    "load",
    "plot",
    "review",
    "tournament",
    "train",
]
_MODULES = {
    "Verdict": "check",
    "check": "check",
    "Tournament": "grades",
    "tournament": "tournament",
    "Trained": "training",
    "train": "training",
    "review": "games",
    "Comparison": "compare",
    "compare": "compare",
    "plot": "figures",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name not in __all__:
        raise AttributeError(f"module 'tttac' has no attribute {name!r}")
    return getattr(import_module(f"tttac.api.{_MODULES.get(name, 'agents')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
