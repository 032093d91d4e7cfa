"""Q-learning: no actor. Q(s,a) moves toward r + γ max Q(s′,·), and play is ε-greedy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tttac.agent.networks import Heads
from tttac.learning.method import BATCHED, Labels, Method
from tttac.learning.spec import Spec

if TYPE_CHECKING:
    from torch import Tensor

    from tttac.learning.batch import Batch
    from tttac.learning.settings import Settings


def loss(batch: Batch, settings: Settings) -> Tensor:
    assert batch.q is not None
    delta = batch.target - batch.q  # The target is r + γ max Q(s′,·): see `q_target` in returns.py.
    return delta.square().mean()


METHOD = Method(
    name="q-learning",
    summary="no actor: ε-greedy on a learned Q",
    loss=loss,
    takes=(*BATCHED, "rollout"),
    settings={
        "epsilon": Spec(
            float,
            "The share of random moves at the start",
            span=(0, 1),
            default=0.8,
            explanation="There is no actor, so it explores with this share of random moves.",
            usual_names=("exploration_rate", "exploration_initial_eps", "start_e"),
        )
    },
    defaults_beyond_3x3={"epsilon": 0.3, "rate": 0.005},
    heads=Heads(actor=False, q=True),
    labels=Labels(estimate="Q(s,a)", bootstrap="max Q(s′)"),
    updates_to_climb=32,
)
