"""One real move of an update, kept for the inspector."""

from typing import NamedTuple

from tttac.game.arrays import Host


class Transition(NamedTuple):
    position: Host  # s
    cell: int  # a
    reward: float
    next_position: Host | None  # s′; None if the game ended
    value: float  # V(s), or Q(s,a) for a Q critic
    next_value: float
    delta: float
    weight: float  # on ∇log π(a|s); the same as δ for one-step methods
    critic_error: float  # what the critic's loss squared; the same as δ for one-step methods
    mean_weight: float  # over the batch's copies of this move
    copies: int
    policy: Host  # π(·|s) when the move was played
    position_value: float  # V(s), whatever the critic
