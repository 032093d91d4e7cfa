"""The sums of one move of an update, in the lecture's notation and with its real numbers."""

import math
from typing import NamedTuple

from tttac.learning.inspection import InspectedMove
from tttac.learning.settings import Settings
from tttac.ui.train.snapshot import Example
from tttac.ui.widgets.drawing import signed

_WEIGHTS = {
    "advantage": "gain over V(s)",
    "G": "the return that followed",
    "G − b": "return less baseline",
    "Q − V": "this move less the mean",
    "I·δ": "δ, less for a late move",
    "w": "your weight on log π",
}
_SURPRISE = (
    "δ is the critic's surprise: the reward r, and the next position's value discounted by γ, "
    "less the value that it had guessed."
)
_SIDES = " The next position is the other side's, so its value counts against the mover."
_ACTOR = "Lowering it makes the move likelier if its weight is above 0, and rarer if it is below."
_CRITIC = "Lowering it moves the critic's guess toward what followed."


class Equation(NamedTuple):
    formula: str
    numbers: str
    result: str
    gloss: str = ""  # a few words beside it
    lesson: str = ""  # a sentence below it, where there is room


def _factor(value: float) -> str:
    return f"({signed(value, 3)})"


def _grouped(term: str) -> str:
    return f"({term})" if " " in term or "·" in term else term


def weight_name(settings: Settings) -> str:
    """A user's loss is not read: its weight w is found from the gradient that it left."""
    own_loss = settings.code and settings.code.has_loss
    return "w" if own_loss else settings.declared.labels.weight(settings)


def equations(settings: Settings, move: InspectedMove) -> list[Equation]:
    labels, weight = settings.declared.labels, weight_name(settings)
    error = "e" if weight == "w" else labels.critic_error(settings)
    sign = "−" if settings.self_play else "+"
    target = f"{move.reward:g} {sign} {settings.gamma:g}×{_factor(move.next_value)}"
    found = [
        Equation(
            f"δ = r {sign} γ {labels.bootstrap} − {labels.estimate}",
            f"{target} − {_factor(move.value)}".replace("-", "−"),
            signed(move.delta, 3),
            lesson=_SURPRISE + _SIDES * settings.self_play,
        )
    ]
    if settings.heads.actor:
        if weight != "δ":
            found.append(Equation(weight, "", signed(move.weight, 3), _WEIGHTS.get(weight, "")))
        log_prob = math.log(max(move.policy[move.cell], 1e-30))
        found.append(
            Equation(
                f"actor loss = −{_grouped(weight)}·log π(a|s)",
                f"−{_factor(move.weight)}×{_factor(log_prob)}",
                signed(-move.weight * log_prob, 3),
                lesson=_ACTOR,
            )
        )
    squared = f"{_factor(move.critic_error)}²", f"{move.critic_error**2:.3f}"
    return [*found, Equation(f"critic loss = {_grouped(error)}²", *squared, lesson=_CRITIC)]


def batch_mean(settings: Settings, move: InspectedMove) -> Equation | None:
    if move.copies == 1:
        return None
    words = f"mean {weight_name(settings)} of {move.copies:,} such moves"
    lesson = "Several games of the batch made this move, and π follows their mean."
    return Equation(words, "", signed(move.mean_weight, 3), lesson=lesson)


def explanations(settings: Settings, example: Example) -> list[str]:
    """The most needed first."""
    move, is_better = example.move, example.move.mean_weight > 0
    if example.by_reflex:
        return ["The reflex chose here, not the actor."]
    if not settings.heads.actor:
        return ["No actor: Q(s,a) moves toward its target.", "π is ε-greedy on Q."]
    push, weight = "up" if is_better else "down", weight_name(settings)
    if weight == "w":
        found = [f"Your loss pushes π(a|s) {push}.", "w and e are read from its gradients."]
    elif weight == "G":  # nothing was expected
        found = [f"The return is {'' if is_better else 'not '}above 0: π(a|s) is pushed {push}."]
    else:
        found = [f"{'Better' if is_better else 'Worse'} than expected, so π(a|s) is pushed {push}."]
    if not move.mean_weight:
        found[0] = "A weight of 0 leaves π(a|s) alone."
    elif (example.after.policy[move.cell, 0] > move.policy[move.cell]) != is_better:
        rest = "The critic's step" if settings.batch == 1 else "The rest of the batch"
        found.append(f"{rest} pushed harder.")
    return found
