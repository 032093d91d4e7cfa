"""The weight on ∇log π(a|s): is it right, and which algorithm does it belong to?"""

from dataclasses import dataclass

import torch

from tttac.course.checks.loss.clipping import is_ratio_inverted, uses_ratio
from tttac.course.checks.loss.entropy import is_only_a_bonus
from tttac.course.checks.loss.formula import (
    Q_MINUS_V,
    Formula,
    close,
    fit,
    read_formula,
    textbook_formula,
)
from tttac.course.checks.loss.gradients import TOLERANCE, Probe, least_squares, size_of
from tttac.course.checks.loss.slips import note_on_gamma, slip_in_return, smallest_example
from tttac.course.checks.verdict import Finding
from tttac.learning.mistakes import advice_on_lost_gradient

ALGORITHMS = {
    "reinforce": "REINFORCE",
    "baseline": "REINFORCE with a baseline",
    "actor_critic": "one-step actor-critic (A2C)",
    "multi_step": "actor-critic with n-step returns or GAE",
    "no_baseline": "actor-critic without a baseline",
    "q_critic": "actor-critic with a Q critic",
    "ppo": "PPO",
}
_INSTRUCTIONS = {
    "reinforce": "Weight each log_prob by the return alone",
    "baseline": "Weight each log_prob by the return minus V(s)",
    "actor_critic": "Weight each log_prob by δ = r + γV(s′) − V(s)",
    "q_critic": "Weight each log_prob by Q(s,a) − V(s)",
    "ppo": "Multiply an advantage by the ratio (log_prob - old_log_prob).exp()",
}
_RATIO = "(log_prob - old_log_prob).exp()"


@dataclass(frozen=True)
class Actor:
    formula: Formula | None
    has_ratio: bool
    fault: str | None

    @property
    def algorithm(self) -> str | None:
        """A key of `ALGORITHMS`, or None if the weight is wrong."""
        formula = self.formula
        if self.fault or formula is None:
            return None
        if self.has_ratio:
            return "ppo"
        if not formula.q and not formula.bootstraps:
            return "baseline" if formula.values[0] else "reinforce"
        if not formula.values[0]:
            return "no_baseline"
        if formula.q:
            return "q_critic"
        return "actor_critic" if formula.is_one_step else "multi_step"

    @property
    def weight_name(self) -> str:
        assert self.formula is not None
        outcome = "Q(s,a)" if self.formula.q else self.formula.return_name
        return f"{outcome} − V(s)" if self.formula.values[0] else outcome


def read_actor(probe: Probe) -> Actor:
    formula = read_formula(probe, "weight")
    has_ratio = uses_ratio(probe)
    fault = _fault_in_gradient(probe, has_ratio)
    if fault:
        return Actor(formula, has_ratio, fault)
    if formula is None:
        return Actor(None, has_ratio, _why_no_formula(probe, has_ratio))
    return Actor(formula, has_ratio, _fault_in_formula(probe, formula))


def check_actor(probe: Probe, actor: Actor, exercise: str | None) -> Finding:
    fault = actor.fault or _other_algorithm(actor, exercise)
    formula = actor.formula
    if fault:
        expected = _expected_formula(probe, formula, exercise) if formula else None
        if formula and expected:
            fault += smallest_example(probe, formula, expected, "weight")
        return Finding("actor", False, fault)
    assert formula is not None
    message = f"The actor follows the policy gradient, with the weight {actor.weight_name}."
    return Finding("actor", True, message + note_on_gamma(probe, formula))


def _other_algorithm(actor: Actor, exercise: str | None) -> str | None:
    if exercise is None:
        return None
    assert actor.algorithm is not None
    assert actor.formula is not None
    if actor.algorithm != exercise:
        instruction = _INSTRUCTIONS[exercise]
        if actor.has_ratio:
            instruction += ", with no ratio"
        return f"{instruction}. This loss is {ALGORITHMS[actor.algorithm]}."
    if exercise == "ppo" and not actor.formula.values[0]:
        return (
            f"Subtract V(s), to get an advantage. The ratio is multiplied by {actor.weight_name}."
        )
    return None


def _expected_formula(probe: Probe, found: Formula, exercise: str | None) -> Formula | None:
    """The exercise's weight, or else the right weight that is nearest to the one that was found."""
    gamma = probe.settings.gamma
    of_exercises = {
        "reinforce": textbook_formula(gamma, lam=1),
        "baseline": textbook_formula(gamma, lam=1, value=-1),
        "actor_critic": textbook_formula(gamma, lam=0, value=-1),
        "q_critic": Q_MINUS_V,
    }
    if exercise in of_exercises:
        return of_exercises[exercise]
    if found.q:
        return Q_MINUS_V
    if found.bootstraps and any(found.rewards[1:]):  # The intended λ or n is not known.
        return None
    if any(found.rewards[1:]):
        return of_exercises["baseline" if found.values[0] or exercise else "reinforce"]
    return of_exercises["actor_critic" if found.reads_critic or exercise else "reinforce"]


def _fault_in_gradient(probe: Probe, has_ratio: bool) -> str | None:
    odd, even = probe.full
    other_logits = odd.other_logits.abs() + even.other_logits.abs()
    if other_logits[~probe.batch.legal].any():
        return (
            "Mask the taken cells: use batch.log_prob and batch.entropy, or batch.distribution. "
            "batch.logits is not masked, so this loss trains moves that cannot be played."
        )
    if other_logits.any():
        return (
            "Use batch.log_prob, and detach the whole of its weight. The logits get a gradient "
            "that comes neither from log π(a|s) nor from the entropy."
        )
    if not odd.weight.any() and not even.weight.any():
        advice = advice_on_lost_gradient(probe.code.definitions["loss"])
        advice = advice or "add -log_prob times its weight, and never detach log_prob"
        return f"The actor never learns: {advice}. No gradient reaches log_prob."
    if has_ratio and is_ratio_inverted(probe):
        return f"The ratio is upside down: write {_RATIO}, the new probability over the old one."
    if odd.weight.any() and not is_only_a_bonus(probe):
        return _why_no_formula(probe, has_ratio)
    return None


def _why_no_formula(probe: Probe, has_ratio: bool) -> str:
    batch = probe.batch
    odd, even = probe.small
    weight = odd.weight
    if fit(probe, weight, [batch.log_prob.exp(), batch.log_prob]):
        return (
            "Use log_prob itself, once, and not its exp(). A move's weight depends on its "
            "probability, but likely moves are already sampled more often."
        )
    if fit(probe, weight, [1 / batch.log_prob]):
        return f"Write the ratio as {_RATIO}. log_prob / old_log_prob is a ratio of logs."
    is_one_sided = (weight.abs() - even.weight.abs()).abs().max() < 0.1 * weight.abs().max()
    if is_one_sided and has_ratio:
        return (
            f"Write the ratio as {_RATIO}, and clamp it between 1 - clip and 1 + clip. Before "
            "the policy has changed at all, half of the moves already get no gradient."
        )
    whole = probe.full.odd.weight + probe.full.even.weight
    if size_of(whole - whole.mean()) < TOLERANCE * size_of(whole):
        return (
            "Multiply each log_prob by its own return or advantage, and take the mean last. "
            "Every move has the same weight, however it turned out."
        )
    if _subtracts_unweighted_q(probe):
        return (
            "Subtract V(s) = Σ π(a|s) Q(s,a), which is batch.value. This loss subtracts the plain "
            "sum, the mean or the maximum of Q."
        )
    return (
        "Weight each log_prob by its own return or advantage, as it is. This weight is not a sum "
        "of rewards and values: look for a square, abs(), sign() or an extra factor."
    )


def _subtracts_unweighted_q(probe: Probe) -> bool:
    batch = probe.batch
    if batch.q is None or batch.q_values is None:
        return False
    legal_sum = (batch.q_values * batch.legal).sum(1)
    baselines = [batch.q_values.sum(1), legal_sum, legal_sum / batch.legal.sum(1)]
    for q_values in (batch.q_values, -batch.q_values):  # The odd part mixes the max and the min.
        baselines.append(q_values.amax(1))
        baselines.append(q_values.masked_fill(~batch.legal, -torch.inf).amax(1))
    weight = probe.full.odd.weight
    _, left = least_squares(weight, [batch.q, torch.ones_like(weight), *baselines])
    return left < TOLERANCE * size_of(weight)


def _fault_in_formula(probe: Probe, formula: Formula) -> str | None:
    outcome = formula.rewards[0] or formula.q
    if outcome < 0:
        return (
            "The minus sign is lost: write -log_prob * weight, where an advantage is the outcome "
            "minus the value. Good moves now become less likely."
        )
    if not outcome and not formula.looks_ahead:
        return "Weight each log_prob by how its move turned out. V(s) is the same for every move."
    if formula.q and (any(formula.rewards) or formula.looks_ahead):
        return "Weight each log_prob by q - value. The TD error of Q is only for the critic."
    slip = None if formula.q else slip_in_return(probe, formula, "weight")
    if slip:
        return slip
    baseline = formula.values[0]
    if baseline > 0:
        return "The baseline is added: subtract value from the weight, to lower the variance."
    if baseline and not close(baseline, -1):
        return (
            "Subtract value exactly once, and normalise only the whole advantage. V(s) counts "
            f"{-baseline:.2f} times."
        )
    return None
