"""The sums of one move of an update, in the lecture's notation and with its real numbers."""

import math
from typing import NamedTuple

from tttac.learning.settings import Settings
from tttac.learning.transition import Transition
from tttac.ui.snapshot import Example
from tttac.ui.widgets.drawing import signed


class Equation(NamedTuple):
    formula: str
    numbers: str
    result: str
    meaning: str = ""


def _terms(settings: Settings) -> tuple[str, str]:
    """What the critic estimated, and what it bootstrapped from."""
    estimate = "Q(s,a)" if settings.method.startswith("q-") else "V(s)"
    return estimate, "max Q(s′)" if settings.method == "q-learning" else "V(s′)"


def _weight_name(settings: Settings) -> str:
    if settings.method == "reinforce":
        return "G" if settings.baseline == "none" else "G − b"
    if settings.method == "q-critic":
        return "Q − V"
    return "δ" if settings.steps == 1 and settings.lam is None else "advantage"


def _factor(value: float) -> str:
    return f"({signed(value, 3)})"


def equations(settings: Settings, move: Transition) -> list[Equation]:
    (estimate, bootstrap), weight = _terms(settings), _weight_name(settings)
    sign = "−" if settings.self_play else "+"
    target = f"{move.reward:g} {sign} {settings.gamma:g}×{_factor(move.next_value)}"
    found = [
        Equation(
            f"δ = r {sign} γ {bootstrap} − {estimate}",
            f"{target} − {_factor(move.value)}".replace("-", "−"),
            signed(move.delta, 3),
        )
    ]
    if weight != "δ":
        found.append(Equation(weight, "", signed(move.weight, 3)))
    log_prob = math.log(max(move.policy[move.cell], 1e-30))
    found.append(
        Equation(
            f"actor loss = −{weight}·log π(a|s)",
            f"−{_factor(move.weight)}×{_factor(log_prob)}",
            signed(-move.weight * log_prob, 3),
        )
    )
    found.append(Equation("critic loss = δ²", f"{_factor(move.delta)}²", f"{move.delta**2:.3f}"))
    return found


def batch_mean(settings: Settings, move: Transition) -> Equation | None:
    """π follows the mean over every copy of the move in the batch."""
    if move.copies == 1:
        return None
    words = f"mean {_weight_name(settings)} of {move.copies:,} such moves"
    return Equation(words, "", signed(move.mean_weight, 3))


def explanations(settings: Settings, example: Example) -> list[str]:
    """The most needed first."""
    move, is_better = example.move, example.move.mean_weight > 0
    verdict, push = ("Better", "up") if is_better else ("Worse", "down")
    found = [f"{verdict} than expected, so π(a|s) is pushed {push}."]
    if (example.after.policy[move.cell, 0] > move.policy[move.cell]) != is_better:
        rest = "The critic's step" if settings.batch == 1 else "The rest of the batch"
        found.append(f"{rest} pushed harder.")
    return found
