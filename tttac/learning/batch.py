"""What one round of play hands to a method, and what the method hands back."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from tttac.agent.network import Outputs


@dataclass(frozen=True)
class Batch:
    """Sampled moves. Each tensor has the shape (moves, games), and a game's moves are in order."""

    seen: Outputs  # the network's outputs when the moves were played
    row: Tensor  # s, as a position of `seen`
    next_row: Tensor  # s′; meaningless where the game ended
    cell: Tensor  # a
    reward: Tensor  # r, for whoever played a
    onward: (
        Tensor  # the sign of V(s′): −1 in self-play, +1 against an opponent, 0 if there is no s′
    )
    weight: Tensor  # each move's share of a mean
    turn: Tensor | None = None  # t, the moves that its player made earlier in the game

    def here(self, per_position: Tensor) -> Tensor:
        """A quantity at s."""
        return _pick(per_position, self.row)

    def there(self, per_position: Tensor) -> Tensor:
        """A quantity at s′. It is a target, so no gradient flows through it."""
        return _pick(per_position.detach(), self.next_row)

    def chosen(self, per_move: Tensor) -> Tensor:
        """A quantity at (s, a)."""
        return _pick(per_move.flatten(), self.row.add(self.cell, alpha=per_move.shape[1]))

    def mean(self, per_move: Tensor) -> Tensor:
        assert per_move.shape == self.weight.shape  # broadcasting would hide a wrong shape
        return per_move.flatten().dot(self.weight.flatten())

    def entropy(self, outputs: Outputs) -> Tensor:
        return -self.mean(self.here((outputs.policy * outputs.log_policy).sum(0)))


def _pick(values: Tensor, index: Tensor) -> Tensor:
    return values.gather(0, index.flatten()).view_as(index)


class Losses(NamedTuple):
    """The optimiser descends actor + critic − (entropy bonus) · entropy."""

    actor: Tensor
    critic: Tensor
    advantage: Tensor  # (moves, games): the weight on ∇log π(a|s)
