"""The equations of one move of an update, in the lecture's notation and with its real numbers."""

import math
from typing import NamedTuple

from tttac.evaluation.display import signed
from tttac.learning.inspection import InspectedMove
from tttac.learning.settings import Settings
from tttac.ui.train.snapshot import InspectedUpdate

_WEIGHT_MEANINGS = {
    "advantage": "the target minus V(s)",
    "G": "the return that followed",
    "G − b": "the return minus the baseline",
    "Q − V": "this move minus the mean",
    "I·δ": "δ, smaller for a late move",
    "w": "your weight on log π",
}
_ABOUT_DELTA = (
    "δ is the TD error: the reward r, plus the next position's value discounted by γ, "
    "minus the value that the critic had predicted."
)
_ABOUT_SELF_PLAY = " The other side moves in the next position, so its value is subtracted."
_ABOUT_ACTOR_LOSS = (
    "Lowering this loss makes the move more likely if its weight is above 0, "
    "and less likely if it is below 0."
)
_ABOUT_CRITIC_LOSS = "Lowering this loss moves the critic's value toward its target."


class Equation(NamedTuple):
    formula: str
    numbers: str
    result: str
    note: str = ""  # a few words beside it
    explanation: str = ""  # a sentence below it, if there is room


def _factor(value: float) -> str:
    return f"({signed(value, 3)})"


def _in_brackets_if_needed(term: str) -> str:
    return f"({term})" if " " in term or "·" in term else term


def _weight_name(settings: Settings) -> str:
    """The weight in a user's loss has no name. It is called w, and is read from the gradient."""
    if settings.code and settings.code.has_loss:
        return "w"
    return settings.declared.labels.weight(settings)


def equations(settings: Settings, move: InspectedMove) -> list[Equation]:
    weight = _weight_name(settings)
    found = [_td_error(settings, move)]
    if settings.heads.actor:
        if weight != "δ":
            meaning = _WEIGHT_MEANINGS.get(weight, "")
            found.append(Equation(weight, "", signed(move.weight, 3), meaning))
        found.append(_actor_loss(weight, move))
    found.append(_critic_loss(settings, move))
    if move.copies > 1:
        formula = f"mean {weight} of {move.copies:,} such moves"
        explanation = "Several games of the batch made this move, and π follows their mean."
        found.append(Equation(formula, "", signed(move.mean_weight, 3), explanation=explanation))
    return found


def _td_error(settings: Settings, move: InspectedMove) -> Equation:
    labels = settings.declared.labels
    sign = "+"
    explanation = _ABOUT_DELTA
    if settings.self_play:
        sign = "−"
        explanation += _ABOUT_SELF_PLAY
    target = f"{move.reward:g} {sign} {settings.gamma:g}×{_factor(move.next_value)}"
    return Equation(
        f"δ = r {sign} γ {labels.bootstrap} − {labels.estimate}",
        f"{target} − {_factor(move.value)}".replace("-", "−"),
        signed(move.delta, 3),
        explanation=explanation,
    )


def _actor_loss(weight: str, move: InspectedMove) -> Equation:
    log_prob = math.log(max(move.policy[move.cell], 1e-30))
    return Equation(
        f"actor loss = −{_in_brackets_if_needed(weight)}·log π(a|s)",
        f"−{_factor(move.weight)}×{_factor(log_prob)}",
        signed(-move.weight * log_prob, 3),
        explanation=_ABOUT_ACTOR_LOSS,
    )


def _critic_loss(settings: Settings, move: InspectedMove) -> Equation:
    is_own_loss = _weight_name(settings) == "w"
    error = "e" if is_own_loss else settings.declared.labels.critic_error(settings)
    return Equation(
        f"critic loss = {_in_brackets_if_needed(error)}²",
        f"{_factor(move.critic_error)}²",
        f"{move.critic_error**2:.3f}",
        explanation=_ABOUT_CRITIC_LOSS,
    )


def conclusions(settings: Settings, update: InspectedUpdate) -> list[str]:
    """Sentences on what the update did to π(a|s). The most important one comes first."""
    move = update.move
    if update.by_reflex:
        return ["The reflex chose here, not the actor."]
    if not settings.heads.actor:
        return ["There is no actor: π is ε-greedy on Q.", "Q(s,a) moves toward its target."]
    if (move.position == 0).sum() == 1:
        return ["It was the only free cell, so π cannot change."]
    if move.mean_weight == 0:
        return ["A weight of 0 does not change π(a|s)."]

    is_positive = move.mean_weight > 0
    direction = "up" if is_positive else "down"
    went_up = update.after.policy[move.cell, 0] > move.policy[move.cell]
    followed_its_weight = went_up == is_positive
    effect = f"went {direction}" if followed_its_weight else f"is pushed {direction}"
    weight = _weight_name(settings)
    if weight == "w":
        found = [f"Your loss pushes π(a|s) {direction}.", "w and e are read from its gradients."]
    elif weight == "G":  # Without a baseline, nothing was expected.
        found = [f"The return is {'above' if is_positive else 'below'} 0, so π(a|s) {effect}."]
    else:
        found = [f"{'Better' if is_positive else 'Worse'} than expected, so π(a|s) {effect}."]
    if not followed_its_weight:
        cause = "the critic's gradient" if settings.batch == 1 else "the rest of the batch"
        found.insert(1, f"But {cause} outweighed that.")
    return found
