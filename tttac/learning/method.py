"""What a method's file declares. Nothing here or there imports torch, so `--help` is quick."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tttac.agent.networks import Heads
from tttac.learning.spec import Spec

if TYPE_CHECKING:
    from tttac.learning.settings import Settings
    from tttac.learning.update import Loss

# Shared settings that only some methods take. Every method takes the ones that are in no group.
BATCHED = (
    *("batch", "width", "rounds", "cooling"),
    *("inputs", "symmetry", "explore", "equal_weights", "precondition"),
)
WITH_ACTOR = (*BATCHED, "entropy", "trunk", "critic_rate", "reflex")
WITH_ADVANTAGE = (*WITH_ACTOR, "rollout", "steps", "lam", "contempt", "abandon")


def advantage_name(settings: "Settings") -> str:
    return "δ" if settings.steps == 1 and settings.lam is None else "advantage"


@dataclass(frozen=True)
class Labels:
    """What the inspector calls the parts of an update."""

    weight: Callable[["Settings"], str] = advantage_name  # on ∇log π(a|s)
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
    """Settings of its own. The flag, the form's row and the place in a profile all follow."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where it differs from `a2c` on 3×3,"""
    defaults_beyond_3x3: Mapping[str, Any] | None = field(default_factory=dict)
    """and on larger boards; None if it plays only 3×3."""
    heads: Heads = field(default_factory=Heads)
    labels: Labels = Labels()
    whole_games: bool = False
    asynchronous: bool = False
    updates_to_climb: int = 36
    """About how many updates it takes to play 3×3 well, which sets the app's pace."""
