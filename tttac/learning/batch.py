"""What a loss is given."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from torch import Tensor

if TYPE_CHECKING:
    from tttac.learning.settings import Settings


@dataclass
class Batch:
    """One entry for each real move, in flat tensors. A plain `.mean()` over them is right."""

    # These carry gradients.
    log_prob: Tensor  # log π(a|s)
    entropy: Tensor  # of π(·|s)
    value: Tensor  # V(s)

    # These are for whoever made the move, and have no gradient.
    reward: Tensor
    done: Tensor  # 1 if the game ended, else 0
    next_value: Tensor  # V(s′), with its sign applied; 0 once the game is over
    returns: Tensor  # the discounted reward-to-go; where a rollout stops, the critic's guess at it
    turn: Tensor  # t: how many earlier moves of this game γ counts

    # For PPO: `log_prob` and `value` as they were when the move was played.
    old_log_prob: Tensor
    old_value: Tensor

    # How the moves hang together, for returns of several steps.
    next_move: Tensor  # the index of this game's next move
    next_sign: Tensor  # −1 if the other side makes it, +1 if the same side, 0 if it is not here
    longest: int  # no game has more moves here

    # A network's third output, where it has one.
    q: Tensor | None = None  # for the Q methods: Q(s,a), with its gradient
    decisive: Tensor | None = None  # for contempt: D(s), with its gradient
    next_decisive: Tensor | None = None

    def sum_ahead(self, terms: Tensor, discount: float, steps: int | None = None) -> Tensor:
        """termsₜ ± discount · termsₜ₊₁ + …, over at most `steps` moves of each game."""
        total = terms
        for _ in range(min(steps or self.longest, self.longest) - 1):
            total = terms + discount * self.next_sign * total.index_select(0, self.next_move)
        return total

    def advantage(self, delta: Tensor, settings: "Settings") -> Tensor:
        """Σ γˡ δₜ₊ₗ over n steps, which is the n-step return minus V(s); or GAE, Σ (γλ)ˡ δₜ₊ₗ."""
        if settings.lam is None:
            return self.sum_ahead(delta, settings.gamma, settings.steps)
        return self.sum_ahead(delta, settings.gamma * settings.lam)
