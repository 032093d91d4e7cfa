"""Adam, with the interface of `torch.optim.Adam` and a state that a profile can hold."""

from collections.abc import Mapping
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.optim.adam import adam  # the Adam class would spend a second importing the compiler

from tttac.learning.settings import Settings


class Optimiser(Protocol):
    def prepare(self, settings: Settings, updates: int) -> None:
        """Called before each update, with the settings as the schedule has left them."""

    def zero_grad(self) -> None: ...

    def step(self) -> None: ...

    def state(self) -> dict[str, Tensor]: ...

    def load(self, state: Mapping[str, Tensor]) -> None:
        """Whatever `state` lacks starts afresh."""


class Adam:
    """Weights whose name begins with `critic` may have a step size of their own."""

    def __init__(self, weights: Mapping[str, nn.Parameter], settings: Settings) -> None:
        self._weights, self._settings = weights, settings
        self._means = {name: torch.zeros_like(weight) for name, weight in weights.items()}
        self._squares = {name: torch.zeros_like(weight) for name, weight in weights.items()}
        self._steps = {name: torch.zeros((), device=x.device) for name, x in weights.items()}

    def prepare(self, settings: Settings, updates: int) -> None:
        self._settings = settings

    def zero_grad(self) -> None:
        for weight in self._weights.values():
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        settings = self._settings
        by_rate: dict[float, list[tuple[Tensor, ...]]] = {}
        for name, weight in self._weights.items():
            if weight.grad is not None:
                rate = (name.startswith("critic") and settings.critic_rate) or settings.rate
                state = self._means[name], self._squares[name], self._steps[name]
                by_rate.setdefault(rate, []).append((weight, weight.grad, *state))
        for rate, group in by_rate.items():
            weights, gradients, means, squares, steps = map(list, zip(*group, strict=True))
            adam(
                *(weights, gradients, means, squares, [], steps),
                lr=rate,
                beta1=settings.momentum,
                beta2=settings.memory,
                eps=1e-8,
                weight_decay=0.0,
                amsgrad=False,
                maximize=False,
                fused=True,
            )

    def state(self) -> dict[str, Tensor]:
        parts = {"mean": self._means, "square": self._squares, "steps": self._steps}
        return {f"{part}/{name}": x for part in parts for name, x in parts[part].items()}

    def load(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(state[name].view_as(tensor) if name in state else torch.zeros(()))
