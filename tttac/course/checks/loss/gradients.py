"""Running a user's loss, and reading what its gradient does to each move."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from tttac.course.checks.loss.games import ALL_GAMES, GAME_OF_ONE_MOVE, example_batch
from tttac.learning.batch import Batch
from tttac.learning.guards import guarded_loss
from tttac.learning.settings import Settings
from tttac.support.errors import UserCodeError
from tttac.training.failures import explained

TOLERANCE = 0.002
"""A relative error that rounding can explain."""
SMALL_SCALE = 1 / 256
"""With rewards and values of this size, Huber's loss is a square, and clamping does nothing."""
_FIELDS_WITH_GRADIENTS = ("log_prob", "entropy", "value", "logits", "q", "q_values")


class Gradients(NamedTuple):
    """Minus the gradient of the loss, which is the direction of a step. Each move has a row."""

    weight: Tensor  # the factor on ∇log π(a|s)
    bonus: Tensor  # the factor on the gradient of the entropy
    other_logits: Tensor  # (moves, cells): what those two do not explain
    error: Tensor  # on V(s), or on Q(s,a) for a Q critic
    other_q: Tensor  # (moves, cells): on the Q of the moves that were not played


class Parts(NamedTuple):
    """The gradients, split by what happens when every reward and value changes its sign.

    An advantage and a critic's error change their sign too. An entropy bonus does not, and nor
    does the gradient that reaches the critic through an advantage that is not detached.
    """

    odd: Gradients  # the part that changes its sign
    even: Gradients  # the part that stays the same


class Probe:
    """A user's loss under one choice of settings."""

    def __init__(self, settings: Settings) -> None:
        assert settings.code is not None
        self.settings = settings
        self.code = settings.code
        self.batch = example_batch(settings, scale=1.0)
        self._loss = guarded_loss(self.code)
        self._one_move_at_a_time = False
        if settings.batch > 1:
            return
        # Training gives this loss a single move, so it may say `if batch.done:`.
        self.gradients(example_batch(settings, 1.0, games=[GAME_OF_ONE_MOVE]))
        try:
            self.gradients(self.batch)
        except UserCodeError:
            self._one_move_at_a_time = True

    @cached_property
    def full(self) -> Parts:
        return self.parts(1.0)

    @cached_property
    def small(self) -> Parts:
        return self.parts(SMALL_SCALE)

    @cached_property
    def doubled(self) -> Parts:
        return self.parts(1.0, games=2 * ALL_GAMES)

    def parts(self, scale: float, games: Sequence[int] = ALL_GAMES, **changes: Any) -> Parts:
        """`changes` replaces fields of the batch."""
        plain = self.at_scale(scale, games, **changes)
        if not self.settings.heads.actor:  # max Q(s′,·) does not simply change its sign.
            return Parts(plain, Gradients._make(0 * x for x in plain))
        negated = self.at_scale(-scale, games, **changes)
        odd = Gradients._make((a - b) / 2 for a, b in zip(plain, negated, strict=True))
        even = Gradients._make((a + b) / 2 for a, b in zip(plain, negated, strict=True))
        return Parts(odd, even)

    def at_scale(self, scale: float, games: Sequence[int] = ALL_GAMES, **changes: Any) -> Gradients:
        return self.gradients(replace(example_batch(self.settings, scale, games), **changes))

    def loss_with(self, **changes: Any) -> float:
        """The loss itself, with these fields of the batch replaced."""
        batch = replace(self.batch, **changes)
        copies = {}
        for name in _FIELDS_WITH_GRADIENTS:
            tensor = getattr(batch, name)
            if tensor is not None:
                copies[name] = tensor.detach().requires_grad_().clone()
        return self._loss(replace(batch, **copies), self.settings).item()

    def gradients(self, batch: Batch) -> Gradients:
        tensors: dict[str, Any] = {}
        for field in fields(batch):
            tensor = getattr(batch, field.name)
            if isinstance(tensor, Tensor):
                needs_gradient = field.name in _FIELDS_WITH_GRADIENTS
                tensors[field.name] = tensor.detach().requires_grad_(needs_gradient)

        moves = len(batch.reward)
        size = 1 if self._one_move_at_a_time else moves
        for start in range(0, moves, size):
            # The loss gets copies, so it may change them in place.
            copies = {name: x[start : start + size].clone() for name, x in tensors.items()}
            loss = self._loss(replace(batch, **copies), self.settings)
            try:
                loss.backward()
            except RuntimeError as error:
                raise explained(error, self.settings, "cpu") from error

        steps = {}
        for name, tensor in tensors.items():
            if tensor.requires_grad:
                steps[name] = torch.zeros_like(tensor) if tensor.grad is None else -tensor.grad
        if not all(step.isfinite().all() for step in steps.values()):
            raise UserCodeError(
                f"{self.code.name}: look for a square root, a logarithm or a division at 0. "
                "The loss is a number, but its gradient is NaN or infinite"
            )
        return Gradients(*_on_actor(batch, steps), *_on_critic(batch, steps))


def _on_actor(batch: Batch, steps: dict[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """A loss may compute log π(a|s) and the entropy from the logits. This undoes that."""
    on_logits = steps["logits"].double()
    if not on_logits.any():
        return steps["log_prob"], steps["entropy"], steps["logits"]
    distribution = batch.distribution
    of_log_prob = one_hot(batch.action, on_logits.shape[1]) - distribution.probs
    of_entropy = -distribution.probs * (distribution.logits + batch.entropy.unsqueeze(1))
    directions = torch.stack([of_log_prob, of_entropy], dim=2).double()
    factors = directions.pinverse() @ on_logits.unsqueeze(2)
    rest = on_logits - (directions @ factors).squeeze(2)

    rounding = 2e-5 * on_logits.abs().max()
    weight, bonus = factors.squeeze(2).float().unbind(1)
    if bonus.abs().max() < 5 * rounding:
        bonus = torch.zeros_like(bonus)
    if weight.abs().max() < rounding:
        weight = torch.zeros_like(weight)
    rest = rest.float() * (rest.abs() > rounding)
    return steps["log_prob"] + weight, steps["entropy"] + bonus, rest


def _on_critic(batch: Batch, steps: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    if batch.q is None:
        return steps["value"], torch.zeros_like(batch.logits)
    is_played = one_hot(batch.action, batch.logits.shape[1])
    on_q = steps["q_values"] + steps["value"].unsqueeze(1) * batch.distribution.probs
    return steps["q"] + (on_q * is_played).sum(1), on_q * (1 - is_played)


def size_of(tensor: Tensor) -> float:
    return float(tensor.double().norm())


def differ(first: Tensor, second: Tensor) -> bool:
    return size_of(first - second) > TOLERANCE * max(size_of(first), size_of(second))


def centred(tensor: Tensor) -> Tensor:
    """A running mean as the baseline shifts every weight from call to call. This removes that."""
    return tensor - tensor.mean()


def least_squares(measured: Tensor, columns: Sequence[Tensor]) -> tuple[list[float], float]:
    """The factors that best make `measured` from the columns, and the size of what is left."""
    matrix = torch.stack(list(columns), dim=1).double()
    factors = matrix.pinverse(rcond=1e-7) @ measured.double()
    return factors.tolist(), size_of(measured - matrix @ factors)


def outgrows_the_actor(probe: Probe, before: Tensor, doubled: Tensor) -> bool:
    """True for a term that is a sum over the moves, beside an actor's term that is a mean."""
    actor_before = size_of(probe.full.odd.weight)
    actor_doubled = size_of(probe.doubled.odd.weight)
    return size_of(doubled) * actor_before > 1.5 * size_of(before) * actor_doubled
