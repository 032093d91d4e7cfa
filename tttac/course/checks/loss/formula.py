"""Recovering the formula of an actor's weight, or of a critic's error, from its gradient.

A return, a TD error, an n-step advantage and GAE are all sums of the rewards and the values of one
game, each times a factor. The batch has far more moves than there are factors, so least squares
finds those factors exactly, or shows that the loss computes no such sum.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from tttac.course.checks.loss.games import LONGEST_GAME, moves_later
from tttac.course.checks.loss.gradients import TOLERANCE, Probe, least_squares, size_of

Term = Literal["weight", "error"]
_USUAL_GAMMAS = (0.99, 0.95, 0.9, 0.98, 0.97, 0.995, 0.999, 0.8)


def close(first: float, second: float) -> bool:
    return abs(first - second) < 2 * TOLERANCE


@dataclass(frozen=True)
class Formula:
    """The factors of the sum. The first of reward, Q and V(s) that is not 0 is scaled to ±1."""

    rewards: tuple[float, ...]  # of rₜ, rₜ₊₁, …
    values: tuple[float, ...]  # of V(sₜ), V(sₜ₊₁), …
    q: float = 0.0  # of Q(s,a)
    last_value: float = 0.0  # an extra factor of V(s) on the last move of a game
    offset: float = 0.0  # the same for every move, as after subtracting the mean

    @property
    def gamma(self) -> float:
        """The next step counts γ times, partly by its reward and partly by its value."""
        return self.rewards[1] + self.values[1]

    @property
    def bootstraps(self) -> bool:
        return any(self.values[1:])

    @property
    def looks_ahead(self) -> bool:
        return any(self.rewards[1:]) or self.bootstraps

    @property
    def reads_critic(self) -> bool:
        return any(self.values) or bool(self.q)

    @property
    def is_a_return(self) -> bool:
        """Whether, apart from V(s) and Q(s,a), it is a weighted mean of n-step returns."""
        if not close(self.rewards[0], 1) or min(self.rewards + self.values[1:]) < 0:
            return False
        for step in range(1, LONGEST_GAME):
            share = self.rewards[step] + self.values[step]
            if not close(share, self.gamma * self.rewards[step - 1]):
                return False
        return self.looks_ahead

    @property
    def is_one_step(self) -> bool:
        return self.bootstraps and not any(self.rewards[1:])

    @property
    def is_geometric(self) -> bool:
        """Whether each reward counts a fixed share of the one before it."""
        return all(close(x, self.rewards[1] ** step) for step, x in enumerate(self.rewards))

    @property
    def return_name(self) -> str:
        if not self.bootstraps:
            return "the return G"
        if self.is_one_step:
            return "r + γV(s′)"
        if self.is_geometric:
            return f"the λ-return of GAE (λ = {self.rewards[1] / self.gamma:.2f})"
        steps = [step for step in range(1, LONGEST_GAME) if self.values[step]]
        return f"the {steps[0]}-step return" if len(steps) == 1 else "a mean of n-step returns"


def textbook_formula(gamma: float, lam: float, value: float = 0.0, q: float = 0.0) -> Formula:
    """The λ-return, plus `value` times V(s), plus `q` times Q(s,a)."""
    rewards = tuple((gamma * lam) ** step for step in range(LONGEST_GAME))
    later_values = tuple(gamma * (1 - lam) * x for x in rewards[:-1])
    return Formula(rewards, (value, *later_values), q)


Q_MINUS_V = Formula((0.0,) * LONGEST_GAME, (-1.0,) + (0.0,) * (LONGEST_GAME - 1), q=1.0)


def read_formula(probe: Probe, term: Term) -> Formula | None:
    """None if the term is no sum of rewards and values."""
    full = getattr(probe.full.odd, term)
    gammas = (1.0, probe.settings.gamma, *_USUAL_GAMMAS)
    book_factors = [gamma**probe.batch.turn for gamma in gammas]  # The book's I = γᵗ is allowed.
    formula = fit(probe, full, book_factors)
    if formula:
        return formula

    # Huber's loss and a clamped advantage are such a sum only while the numbers are small.
    small = getattr(probe.small.odd, term)
    for factor in book_factors:
        if _rise_together(small / factor, full / factor):
            return fit(probe, small, [factor])
    return None


def _rise_together(first: Tensor, second: Tensor) -> bool:
    rises = second[first.argsort()].diff()
    return bool(rises.min() >= -TOLERANCE * second.abs().max())


def fit(probe: Probe, measured: Tensor, multipliers: list[Tensor]) -> Formula | None:
    """The formula that gives `measured`, when each move is multiplied by one of `multipliers`."""
    batch = probe.batch
    spread = size_of(measured - measured.mean())
    if spread <= 1e-4 * size_of(measured):
        return None
    columns = [moves_later(batch, batch.reward, step) for step in range(LONGEST_GAME)]
    columns += [moves_later(batch, batch.value, step) for step in range(LONGEST_GAME)]
    ones = torch.ones_like(batch.reward)
    columns += [0 * ones if batch.q is None else batch.q, batch.value * batch.done]

    for multiplier in multipliers:
        # The mean may be subtracted before the multiplication, or after it.
        terms = [multiplier * column for column in columns] + [multiplier, ones]
        factors, left = least_squares(measured, terms)
        if left < 0.4 * TOLERANCE * spread:
            return _scaled_formula(factors)
    return None


def _scaled_formula(factors: list[float]) -> Formula | None:
    *factors, offset_before, offset_after = factors
    largest = max(abs(x) for x in factors)
    if largest < TOLERANCE * abs(offset_before):
        return None
    candidates = [factors[0], factors[-2], factors[LONGEST_GAME], largest]
    unit = next(abs(x) for x in candidates if abs(x) > 0.01 * largest)
    scaled = [x / unit for x in [*factors, offset_before + offset_after]]
    rounded = [x if abs(x) > TOLERANCE else 0.0 for x in scaled]
    rewards = tuple(rounded[:LONGEST_GAME])
    values = tuple(rounded[LONGEST_GAME : 2 * LONGEST_GAME])
    return Formula(rewards, values, *rounded[2 * LONGEST_GAME :])
