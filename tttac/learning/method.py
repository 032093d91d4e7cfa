"""What a method's file declares. Those files do not import torch, so `--help` is fast."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tttac.agent.networks import Heads
from tttac.learning.spec import Spec

if TYPE_CHECKING:
    from tttac.learning.settings import Settings
    from tttac.learning.update import Loss

# The shared settings that only some methods take. Every method takes those that are in no group.
BATCHED = (
    "batch",
    "width",
    "rounds",
    "cooling",
    "inputs",
    "symmetry",
    "explore",
    "equal_weights",
    "precondition",
)
WITH_ACTOR = (*BATCHED, "entropy", "trunk", "critic_rate", "reflex")
WITH_ADVANTAGE = (*WITH_ACTOR, "rollout", "steps", "lam", "contempt", "abandon")


def advantage_name(settings: "Settings") -> str:
    return "δ" if settings.steps == 1 and settings.lam is None else "advantage"


@dataclass(frozen=True)
class Labels:
    """What the app calls the parts of an update."""

    weight: Callable[["Settings"], str] = advantage_name  # the factor on ∇log π(a|s)
    critic_error: Callable[["Settings"], str] = advantage_name  # what the critic's loss squares
    estimate: str = "V(s)"
    bootstrap: str = "V(s′)"


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    loss: "Loss"
    takes: tuple[str, ...]
    """The shared settings that apply to it."""
    settings: Mapping[str, Spec] = field(default_factory=dict)
    """Its own settings. Those of a built-in method also get a flag and a row in the app's form."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The defaults on 3×3 that differ from those of `a2c`."""
    defaults_beyond_3x3: Mapping[str, Any] | None = field(default_factory=dict)
    """The same for larger boards, or None if the method plays only 3×3."""
    heads: Heads = field(default_factory=Heads)
    labels: Labels = Labels()
    whole_games: bool = False
    """Whether each rollout must play its games to the end."""
    asynchronous: bool = False
    updates_to_climb: int = 36
    """About how many updates it needs to play 3×3 well. The app sets its pace by this."""
