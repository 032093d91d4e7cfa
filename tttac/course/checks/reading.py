"""Reading a loss from outside: nudge one field of the batch, and see how each pull answers.

The exact gradients say whether a loss is wrong. These slopes say why.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tttac.course.checks.trial import ExactBatch, cosine, noise
from tttac.learning.settings import Settings

EXACT = 0.003
"""A relative error that rounding can explain."""
SMALL_STAKES = 0.01
"""At this size of reward, Huber's loss is a square and clipping does nothing."""
_USUAL_DISCOUNTS = (0.8, 0.95, 0.97, 0.98, 0.99, 1.0)
_NUDGE = 0.05 * SMALL_STAKES


class Slopes(NamedTuple):
    """How much one pull grows with each field. For δ they are 1, 0, γ, −1, 0."""

    reward: float
    returns: float
    next_value: float
    value: float  # or Q(s,a), for a critic that values moves
    log_prob: float

    @property
    def outcome(self) -> float:
        return self.reward + self.returns

    @property
    def discount(self) -> float:
        scale = abs(self.value or self.reward)
        return round(abs(self.next_value) / scale, 4) if scale else 0.0


def read_slopes(trial: ExactBatch) -> tuple[Slopes, Slopes]:
    """Of the actor's weight, and of the pull on the critic."""
    batch = trial.scaled(SMALL_STAKES)
    before = trial.pulls(batch)
    estimate = "q" if trial.settings.heads.q else "value"
    signs = torch.tensor(noise(len(batch.reward))).sign().float()
    in_mid_game = signs * (1 - batch.done)
    nudges = [
        (["reward"], signs * batch.done),
        (["returns"], signs),
        (["next_value"], in_mid_game),
        ([estimate, "old_value"], in_mid_game),
        (["log_prob"], in_mid_game),
    ]
    slopes = []
    for names, nudge in nudges:
        after = trial.pulls(
            replace(batch, **{n: getattr(batch, n) + _NUDGE * nudge for n in names})
        )
        pulls = [(getattr(before, x), getattr(after, x)) for x in ("log_prob", estimate)]
        slopes.append([_slope(*pair, nudge) for pair in pulls])
    actor, critic = (_without_dust(column) for column in zip(*slopes, strict=True))
    return actor, critic


def _slope(before: Tensor, after: Tensor, nudge: Tensor) -> float:
    """Normalising shifts and rescales every pull alike, so that much of the change is set aside."""
    causes = torch.stack([nudge, before / (before.abs().max() + 1e-30), nudge.new_ones(len(nudge))])
    return float(np.linalg.lstsq(causes.T.numpy(), (after - before).numpy())[0][0] / _NUDGE)


def _without_dust(slopes: tuple[float, ...]) -> Slopes:
    largest = max(map(abs, slopes[:-1]))
    return Slopes._make([*(x if abs(x) > 1e-3 * largest else 0.0 for x in slopes[:-1]), slopes[-1]])


def weight_is_linear(trial: ExactBatch) -> bool:
    """Whether the actor's slopes tell the whole story, as they do not for a squared advantage."""
    weights = [trial.pulls(trial.scaled(stakes)).log_prob.numpy() for stakes in (1, -0.5)]
    return cosine(*(x - x.mean() for x in weights)) < -0.999


def discount_that_fits(
    error_at: Callable[[Settings], float], settings: Settings, slopes: Slopes
) -> float | None:
    """The γ at which a term is right: the run's, or else one that is written into the loss."""
    if error_at(settings) < EXACT:
        return settings.gamma
    guesses = [slopes.discount] if slopes.next_value else _USUAL_DISCOUNTS if slopes.reward else []
    errors = {x: error_at(settings.changed({"gamma": x})) for x in guesses if 0 < x <= 1}
    return min((x for x in errors if errors[x] < EXACT), key=errors.__getitem__, default=None)


def discount_note(gamma: float, settings: Settings) -> str:
    if gamma == settings.gamma:
        return ""
    return (
        f" It has its own γ = {gamma:g}: write settings.gamma, or train with --gamma {gamma:g}, "
        "so that the truth beside it is discounted alike."
    )


def fault_in_target(slopes: Slopes, gamma: float, fits: float | None) -> str | None:
    """What is wrong with r + γV(s′), which both the actor and the critic rely on."""
    if fits == 1:
        return (
            "γ is missing or misplaced: this is right only when γ = 1. A later reward must count "
            "for less, so write reward + settings.gamma * next_value."
        )
    if slopes.next_value * slopes.value < 0 and slopes.reward * slopes.next_value < 0:
        return (
            "V(s) and V(s′) are swapped. δ = reward + γ·next_value − value: where the move led, "
            "minus what was expected before it."
        )
    if slopes.reward * slopes.next_value < 0:
        return (
            "next_value has the wrong sign. It is already V(s′) for whoever made the move, even in "
            "self-play, so add it: reward + γ·next_value."
        )
    if slopes.reward and not slopes.next_value and not slopes.returns:
        return (
            "The reward stands in place of the return. Only a game's last move is rewarded, so the "
            "earlier ones learn nothing: use batch.returns, or reward + γ·next_value."
        )
    if slopes.next_value and not slopes.outcome:
        return (
            "The reward is left out, so winning counts for nothing. It comes only with the last "
            "move, so (1 − done) must not mask it: use reward + γ·next_value."
        )
    if slopes.returns and slopes.next_value and not slopes.reward:
        return (
            "The future is counted twice: batch.returns already holds it. Use either returns, or "
            "reward + γ·next_value."
        )
    like_delta = not slopes.value or abs(slopes.reward / slopes.value + 1) < 0.02
    if (
        like_delta
        and slopes.next_value
        and not slopes.returns
        and abs(slopes.discount - gamma) > 0.02
    ):
        return (
            f"next_value counts {slopes.discount:.2f} times, where γ is {gamma:g}. Discount it "
            "once, and nothing else: reward + settings.gamma * next_value − value."
        )
    return None
