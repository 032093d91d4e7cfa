"""PPO's ratio and its clipping. A change to `old_log_prob` gives each move a chosen ratio."""

import torch
from torch import Tensor

from tttac.course.checks.loss.gradients import (
    SMALL_SCALE,
    TOLERANCE,
    Probe,
    centred,
    differ,
    size_of,
)
from tttac.course.checks.verdict import Finding

_OBJECTIVE = "torch.min(ratio * A, ratio.clamp(1 - clip, 1 + clip) * A)"
_NEAR = 0.04  # Every usual clip range is wider than this, and narrower than `_FAR`.
_FAR = 0.55


def _weights(probe: Probe, ratios: Tensor | float, sign: int = 1) -> Tensor:
    old_log_prob = probe.batch.log_prob - torch.as_tensor(ratios).log()
    return probe.at_scale(sign * SMALL_SCALE, old_log_prob=old_log_prob).weight


def _near(probe: Probe) -> float:
    return float(min(_NEAR, probe.settings.clip / 2))


def uses_ratio(probe: Probe) -> bool:
    odd, even = probe.small
    ratios = torch.linspace(0.3, 3, len(odd.weight))
    change = centred(_weights(probe, ratios) - even.weight - odd.weight)
    return size_of(change) > TOLERANCE * size_of(odd.weight) + 1e-5 * size_of(even.weight)


def is_ratio_inverted(probe: Probe) -> bool:
    odd, even = probe.small
    ratio = 1 + _near(probe)
    return not differ(_weights(probe, ratio) - even.weight, odd.weight / ratio)


def check_clipping(probe: Probe, has_ratio: bool) -> Finding:
    fault = _fault_in_clipping(probe, has_ratio)
    message = (
        "A move gets no gradient once its ratio has left the clip range in the direction of its "
        "advantage, and the full gradient otherwise."
    )
    return Finding("clipping", not fault, fault or message)


def _fault_in_clipping(probe: Probe, has_ratio: bool) -> str | None:
    odd, even = probe.small
    if not has_ratio or not size_of(odd.weight):
        return (
            "Take the ratio against batch.old_log_prob, as in (log_prob - old_log_prob).exp(), "
            "and clip it. This loss does not react when the policy moves away from the old one."
        )
    near = _near(probe)
    far = max(_FAR, 1.25 * probe.settings.clip)
    cases = [1 + far, 1 - far, 1 + near, 1 - near] if far < 1 else [1 + far, 1 + near, 1 - near]
    ratios = torch.tensor(cases)[torch.arange(len(odd.weight)) % len(cases)]
    # The loss's own weight at a ratio of 1 is its advantage, however that was normalised.
    advantages = torch.cat([odd.weight, -odd.weight])
    weights = torch.cat([_weights(probe, ratios, sign) - even.weight for sign in (1, -1)])
    ratios = ratios.repeat(2)

    is_clipped = ((ratios - 1).abs() > 2 * near) & ((ratios > 1) == (advantages > 0))
    expected = torch.where(is_clipped, 0, ratios)
    actual = weights / advantages
    is_clear = advantages.abs() > 0.1 * advantages.abs().max()
    is_wrong = is_clear & ((actual - expected).abs() > 0.01)
    if not is_wrong.any():
        return None

    move = int(is_wrong.nonzero()[0])
    sign = "positive" if advantages[move] > 0 else "negative"
    slip = _slip(is_wrong, is_clear & is_clipped, is_clear & (actual.abs() < 0.01))
    return (
        f"The clipping is wrong: the objective is {_OBJECTIVE}. {slip}For one move with ratio "
        f"{ratios[move]:.2f} and a {sign} advantage A, the weight on ∇log π should be "
        f"{expected[move]:.2f} A, not {round(float(actual[move]), 2) + 0.0:.2f} A."
    )


def _slip(is_wrong: Tensor, should_be_zero: Tensor, is_zero: Tensor) -> str:
    if not is_zero.any():
        return "The ratio is never clipped. "
    if not (is_wrong & ~should_be_zero).any():
        return "One side of the range is not clipped. "
    if not (is_wrong & should_be_zero).any():
        return "A clamp alone also stops moves that went the wrong way. "
    if not (is_zero & should_be_zero).any():
        return "This takes the max, or the min of the negated terms. "
    return "It must depend on the sign of A. "
