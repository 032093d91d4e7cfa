"""The entropy bonus, which is optional. It is the part of a gradient that no reward changes."""

from typing import NamedTuple

import torch

from tttac.course.checks.loss.gradients import (
    TOLERANCE,
    Probe,
    least_squares,
    outgrows_the_actor,
    size_of,
)
from tttac.course.checks.verdict import Finding
from tttac.support.errors import UserCodeError


class _BonusInWeight(NamedTuple):
    """A bonus can also be part of the weight on ∇log π(a|s)."""

    sampled: float  # the factor of −log π(a|s), whose expected gradient is that of the entropy
    played_only: float  # the factor of −π(a|s) log π(a|s), which is only one term of the entropy
    explains_all: bool


def _bonus_in_weight(probe: Probe) -> _BonusInWeight:
    odd, even = probe.small
    log_prob = probe.batch.log_prob
    columns = [-log_prob, -log_prob.exp() * (1 + log_prob), torch.ones_like(log_prob)]
    factors, left = least_squares(even.weight, columns)
    rounding = TOLERANCE * (size_of(odd.weight) + 0.01 * size_of(even.weight))
    sampled, played_only = (x if abs(x) > rounding else 0.0 for x in factors[:2])
    return _BonusInWeight(sampled, played_only, left <= rounding)


def is_only_a_bonus(probe: Probe) -> bool:
    """Whether the part of the weight that ignores the outcome is a constant or a bonus."""
    return _bonus_in_weight(probe).explains_all


def _entropy_changes_the_loss(probe: Probe) -> bool:
    """The change is so large that a running mean in the loss cannot be mistaken for it."""
    try:
        change = probe.loss_with(entropy=probe.batch.entropy + 1e7) - probe.loss_with()
    except UserCodeError:  # The loss may take one move at a time, or check its inputs.
        return False
    return abs(change) > 1e3


def check_entropy(probe: Probe) -> Finding:
    odd, even = probe.full
    in_weight = _bonus_in_weight(probe)
    sampled = in_weight.sampled if in_weight.explains_all else 0.0
    fault = None
    if size_of(odd.bonus) > TOLERANCE * (size_of(even.bonus) + size_of(odd.weight)):
        fault = "Subtract the entropy as a term of its own. Now the rewards or values multiply it."
    elif even.bonus.sum() < 0 or sampled < 0:
        fault = (
            "The entropy bonus has the wrong sign: subtract the entropy from the loss. With "
            "nothing to gain, the policy now becomes more certain, and stops exploring."
        )
    elif in_weight.explains_all and in_weight.played_only:
        fault = "Use batch.entropy for the bonus. It sums −π log π over all moves, not only one."
    elif even.bonus.any() and outgrows_the_actor(probe, even.bonus, probe.doubled.even.bonus):
        fault = (
            "Take the mean of the entropy, as you do for the actor's term. A sum grows with the "
            "batch, so with thousands of moves the bonus swamps the rest."
        )
    elif not even.bonus.any() and _entropy_changes_the_loss(probe):
        fault = (
            "Keep the gradient of the entropy: use no .item(), .detach() or NumPy on it. Your "
            "bonus changes the loss, but not the policy."
        )
    if fault:
        return Finding("entropy", False, fault)
    if even.bonus.any() or sampled:
        return Finding("entropy", True, "The entropy bonus keeps the policy exploring.")
    message = "There is no entropy bonus. That is allowed, but the policy may stop exploring early."
    return Finding("entropy", True, message)
