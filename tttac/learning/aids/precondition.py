"""Preconditioning: each linear layer's gradient is whitened before the optimiser sees it.

It is multiplied by the damped inverse of the second moments of the layer's input. That is the input
half of K-FAC, and it keeps a few common inputs from drowning out the rare ones.
"""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from tttac.agent.networks.layers import CellLinear
from tttac.learning.optimiser import Optimiser
from tttac.learning.settings import Settings

MEASURE_EVERY = 6  # updates
DAMPING = 0.1  # of the mean second moment


class Whitened:
    def __init__(self, optimiser: Optimiser, layers: Mapping[str, nn.Linear]) -> None:
        self._optimiser, self._layers = optimiser, layers
        self._whiteners: dict[str, Tensor] = {}
        self._hooks: dict[str, RemovableHandle] = {}
        self._last: tuple[Tensor, Tensor] | None = None  # an input, and its whitener

    def prepare(self, settings: Settings, updates: int) -> None:
        self._optimiser.prepare(settings, updates)
        if not self._hooks and (updates % MEASURE_EVERY == 0 or not self._whiteners):
            for name, layer in self._layers.items():
                self._hooks[name] = layer.register_forward_pre_hook(partial(self._measure, name))

    def _measure(self, name: str, layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        """Runs once, on the layer's next input."""
        self._hooks.pop(name).remove()
        if self._last and self._last[0] is arguments[0]:  # the two heads read the same
            self._whiteners[name] = self._last[1]
            return
        x = arguments[0].detach()
        inputs = x.T if isinstance(layer, CellLinear) else x.reshape(-1, x.shape[-1])
        moments = inputs.T @ inputs
        moments /= moments.diagonal().mean() + 1e-12
        moments.diagonal().add_(DAMPING)
        factor = torch.linalg.cholesky_ex(moments).L
        self._whiteners[name] = torch.cholesky_inverse(factor).contiguous()
        self._last = arguments[0], self._whiteners[name]

    def zero_grad(self) -> None:
        self._optimiser.zero_grad()

    def step(self) -> None:
        self._last = None
        while self._hooks:  # of layers that the model did not use
            self._hooks.popitem()[1].remove()
        for name, whitener in self._whiteners.items():
            weight = self._layers[name].weight
            if weight.grad is not None:
                weight.grad = weight.grad @ whitener
        self._optimiser.step()

    def state(self) -> dict[str, Tensor]:
        return self._optimiser.state() | {f"whitener/{n}": x for n, x in self._whiteners.items()}

    def load(self, state: Mapping[str, Tensor]) -> None:
        self._optimiser.load(state)
        self._whiteners = {
            name: state[key].to(layer.weight).view(layer.in_features, layer.in_features)
            for name, layer in self._layers.items()
            if (key := f"whitener/{name}") in state
        }
