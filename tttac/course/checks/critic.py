"""Does the loss leave a true critic alone, and lead a wrong one back?"""

import numpy as np

from tttac.course.checks.reading import (
    SMALL_STAKES,
    Slopes,
    discount_note,
    discount_that_fits,
    fault_in_target,
)
from tttac.course.checks.trial import ExactBatch, cosine
from tttac.course.checks.verdict import Finding
from tttac.learning.settings import Settings

CRITIC_ERROR = 0.3


def check_detached(actor: Slopes, critic: Slopes) -> Finding:
    # Mixed derivatives are equal, unless .detach() has cut one of them.
    if actor.value and 0.5 < critic.log_prob / actor.value < 2:
        return Finding(
            "detach",
            False,
            "The advantage is not detached, so the actor's term trains the critic too: V(s) bends "
            "to shrink that term, and not to predict. Write -log_prob * advantage.detach().",
        )
    return Finding("detach", True, "The actor's term does not train the critic.")


def _error(settings: Settings) -> float:
    """The pull on a true critic, as a share of the pull on a wrong one."""
    trials = ExactBatch(settings), ExactBatch(settings, critic_error=CRITIC_ERROR)
    shares = []
    for stakes in (1, SMALL_STAKES):
        true, wrong = (np.linalg.norm(x.on_critic(x.pulls(x.scaled(stakes)))) for x in trials)
        shares.append(float(true / wrong) if wrong else np.inf)
    return min(shares)


def check_critic(settings: Settings, actor: Slopes, slopes: Slopes) -> Finding:
    trial = ExactBatch(settings, critic_error=CRITIC_ERROR)
    pull = trial.on_critic(trial.pulls())
    if not pull.any():
        if settings.heads.actor and not (actor.value or actor.next_value):
            return Finding("critic", True, "No critic is used or trained, as in plain REINFORCE.")
        return Finding(
            "critic",
            False,
            "The critic never learns: the actor relies on it, but no gradient reaches the values. "
            "Add (target - value)**2 to the loss, and do not detach value there.",
        )
    leads_back = cosine(pull, -trial.critic_error)
    fits = discount_that_fits(_error, settings, slopes)
    if fits is not None and (fits < 1 or settings.gamma == 1) and leads_back > 0.3:
        said = "The critic rests at the true values, and is led back to them from elsewhere."
        return Finding("critic", True, said + discount_note(fits, settings))
    sizes = trial.pulls().value.abs()
    if sizes.min() > 0.999 * sizes.max():
        return Finding(
            "critic",
            False,
            "Every value is pulled equally hard, however wrong it is: each move's error is not "
            "squared. Take the mean of (target - value)**2; abs() would find the median.",
        )
    return Finding("critic", False, _cause(slopes, settings.gamma, fits))


def _cause(slopes: Slopes, gamma: float, fits: float | None) -> str:
    if slopes.value > 0:
        return (
            "The critic is pushed away from its target: its term has the wrong sign. Add the "
            "squared error to the loss; only the actor's term takes a minus."
        )
    if slopes.value and slopes.outcome < 0 and slopes.next_value <= 0:
        return (
            "The critic learns minus the return: value is added to its target, where it should be "
            "subtracted. The error is target − value."
        )
    if cause := fault_in_target(slopes, gamma, fits):
        return f"The critic's target is wrong. {cause}"
    return (
        "The critic is pulled away from the true values, so its target is wrong. The evidence does "
        "not tell why. It should be returns, or reward + γ·next_value, and never normalised."
    )
