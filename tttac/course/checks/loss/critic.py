"""The gradient on the critic: it must come from the critic's own error, and from nothing else."""

import warnings

import torch
from torch import Tensor

from tttac.course.checks.loss.actor import Actor
from tttac.course.checks.loss.formula import Formula, close, read_formula, textbook_formula
from tttac.course.checks.loss.games import GAME_OF_ONE_MOVE, noise
from tttac.course.checks.loss.gradients import (
    SMALL_SCALE,
    TOLERANCE,
    Gradients,
    Probe,
    differ,
    outgrows_the_actor,
    size_of,
)
from tttac.course.checks.loss.slips import note_on_gamma, slip_in_return, smallest_example
from tttac.course.checks.verdict import Finding
from tttac.learning.mistakes import advice_on_lost_gradient
from tttac.support.errors import UserCodeError


def _on_whole_critic(gradients: Gradients) -> Tensor:
    return torch.cat([gradients.error, gradients.other_q.flatten()])


def is_trained(probe: Probe) -> bool:
    return any(_on_whole_critic(part).any() for part in probe.full)


def is_detached(probe: Probe) -> bool:
    """A gradient that comes through the actor's term changes with the policy."""
    batch = probe.batch
    logits = batch.logits + 0.1 * noise(*batch.logits.shape, seed=3)
    log_prob = batch.log_prob + 0.1 * noise(len(batch.log_prob), seed=4)
    changed = probe.parts(SMALL_SCALE, logits=logits, log_prob=log_prob)
    before = _on_whole_critic(probe.small.even)
    change = size_of(_on_whole_critic(changed.even) - before)
    return change <= TOLERANCE * (size_of(before) + size_of(probe.small.odd.error))


def check_detach(probe: Probe, actor: Actor, detached: bool, exercise: str | None) -> Finding:
    if not detached:
        message = (
            "The advantage is not detached: write advantage.detach() in the actor's term. That "
            "term must not train the critic."
        )
        return Finding("detach", False, message + _example_of_leak(probe))
    has_advantage = actor.formula.reads_critic if actor.formula else probe.full.odd.weight.any()
    if exercise and not has_advantage:
        message = "Weight log_prob by a detached advantage. So far, the actor uses no critic."
        return Finding("detach", False, message)
    return Finding("detach", True, "The actor's term does not train the critic.")


def _example_of_leak(probe: Probe) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            leak = probe.parts(1.0, games=[GAME_OF_ONE_MOVE]).even.error
    except UserCodeError:  # On one move, a loss that normalises gives a warning and then NaN.
        return ""
    gradient = -float(leak)
    if abs(gradient) < 0.005:
        return ""
    return f" For one move, its gradient on the critic should be 0, not {gradient:.2f}."


def check_critic(probe: Probe, detached: bool) -> Finding:
    estimate = "q" if probe.settings.heads.q else "value"
    fault = _fault_in_gradient(probe, estimate, detached)
    if fault:
        return Finding("critic", False, fault)
    formula = read_formula(probe, "error")
    if formula is None and not detached:
        return Finding("critic", False, "Detach the advantage first. It hides the critic's error.")
    if formula is None:
        return Finding("critic", False, _why_no_formula(probe, estimate))
    fault = _fault_in_formula(probe, formula, estimate)
    if fault:
        return Finding("critic", False, fault + _example(probe, formula))
    if probe.settings.epochs > 1 and not _error_shrinks(probe):
        message = (
            "Build the critic's target from old_value, and not from value.detach(). The target now "
            "moves with the critic, so the error does not shrink during the epochs."
        )
        return Finding("critic", False, message)
    if outgrows_the_actor(probe, probe.full.odd.error, probe.doubled.odd.error):
        message = (
            "Take the mean of the critic's term, as you do for the actor's. A sum grows with the "
            "batch, so with thousands of moves it swamps the actor in the layers that they share."
        )
        return Finding("critic", False, message)
    name = "Q(s,a)" if probe.settings.heads.q else "V(s)"
    message = f"The critic moves {name} toward {formula.return_name}."
    return Finding("critic", True, message + note_on_gamma(probe, formula))


def _error_shrinks(probe: Probe) -> bool:
    """After the first epoch, `value` has moved away from `old_value`."""
    if probe.settings.heads.q:
        return True
    value = SMALL_SCALE * (probe.batch.value + noise(len(probe.batch.value), seed=5))
    return differ(probe.at_scale(SMALL_SCALE, value=value).error, probe.at_scale(SMALL_SCALE).error)


def _fault_in_gradient(probe: Probe, estimate: str, detached: bool) -> str | None:
    odd, even = probe.full
    if size_of(odd.other_q) > TOLERANCE * size_of(odd.error):
        return (
            "Fit batch.q to the target, and not batch.value. V(s) is only computed from Q, so "
            "this way Q never learns which move is better."
        )
    if detached and size_of(_on_whole_critic(even)) > TOLERANCE * size_of(odd.error):
        return (
            f"The error is not squared: take the mean of (target - {estimate}) ** 2. An error "
            "and its opposite should move the critic in opposite directions."
        )
    if size_of(odd.error) <= 1e-5 * size_of(even.error):
        advice = advice_on_lost_gradient(probe.code.definitions["loss"])
        advice = advice or f"add (target - {estimate}) ** 2, and do not detach {estimate} there"
        return f"The critic never learns: {advice}. No error reaches batch.{estimate}."
    return None


def _why_no_formula(probe: Probe, estimate: str) -> str:
    error = probe.full.odd.error
    squared_error = f"(target - {estimate}) ** 2"
    if not differ(error, error.mean().expand_as(error)):
        return f"Square each error before the mean: ({squared_error}).mean(). Now they cancel."
    sizes = error[error != 0].abs()
    if not differ(sizes, sizes.mean().expand_as(sizes)):
        return (
            f"Square the error: {squared_error}. With abs(), the critic finds the median of the "
            "returns, and a value is their mean."
        )
    return (
        f"Train the critic with {squared_error}, where the target is a detached return that is "
        "never normalised. This gradient is not that of such an error."
    )


def _fault_in_formula(probe: Probe, formula: Formula, estimate: str) -> str | None:
    own = formula.q if probe.settings.heads.q else formula.values[0]
    if own > 0:
        return (
            "Add the critic's squared error to the loss. It is subtracted, so the critic is "
            "pushed away from its target."
        )
    if formula.rewards[0] < 0 < formula.values[1] and close(-own, probe.settings.gamma):
        return "V(s) and V(s′) are swapped: write reward + settings.gamma * next_value - value."
    if formula.rewards[0] < 0:
        return f"Subtract {estimate} from its target. Now the critic learns minus the return."
    if formula.offset:
        return "Give the critic a target that is never normalised. It must predict real returns."
    slip = slip_in_return(probe, formula, "error")
    if slip:
        return f"In the critic's target: {slip}"
    if not close(own, -1) or (probe.settings.heads.q and formula.values[0]):
        return (
            f"Make the critic's error target - {estimate}. The target is a whole return, and not "
            "an advantage or a scaled return."
        )
    return None


def _example(probe: Probe, found: Formula) -> str:
    has_later_rewards = any(found.rewards[1:])
    if found.offset or (found.bootstraps and has_later_rewards):
        return ""
    gamma = probe.settings.gamma
    lam = 1 if has_later_rewards else 0
    if probe.settings.heads.q:
        expected = textbook_formula(gamma, lam, q=-1)
    else:
        expected = textbook_formula(gamma, lam, value=-1)
    return smallest_example(probe, found, expected, "error")
