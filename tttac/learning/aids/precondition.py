"""Preconditioning: the gradient of each linear layer is whitened before the optimiser uses it.

The gradient is multiplied by the damped inverse of the second moments of the layer's input. That is
the input half of K-FAC. Without it, a few common inputs dominate and rare ones are learned slowly.
"""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from tttac.agent.networks.layers import CellLinear
from tttac.learning.optimiser import Optimiser

UPDATES_BETWEEN_MEASUREMENTS = 6
DAMPING = 0.1  # as a share of the mean second moment


def whitening_matrix(inputs: Tensor) -> Tensor:
    """From a layer's inputs, of the shape (samples, features), to a (features, features) matrix."""
    moments = inputs.T @ inputs
    moments /= moments.diagonal().mean() + 1e-12
    moments.diagonal().add_(DAMPING)
    cholesky_factor = torch.linalg.cholesky_ex(moments).L
    return torch.cholesky_inverse(cholesky_factor).contiguous()


class Preconditioned:
    """An optimiser that whitens the gradients, and then lets another optimiser take the step."""

    def __init__(self, optimiser: Optimiser, modules: Mapping[str, nn.Module]) -> None:
        self._optimiser = optimiser
        self.param_groups = optimiser.param_groups
        self._layers = {name: x for name, x in modules.items() if isinstance(x, nn.Linear)}
        self._matrices: dict[str, Tensor] = {}
        self._inputs: dict[str, Tensor] = {}
        self._hooks: list[RemovableHandle] = []

    def measure_inputs_if_due(self, updates: int) -> None:
        """Every few updates, record what each layer receives in its next forward pass."""
        if updates % UPDATES_BETWEEN_MEASUREMENTS == 0 or not self._matrices:
            for name, layer in self._layers.items():
                self._hooks.append(layer.register_forward_pre_hook(partial(self._record, name)))

    def _record(self, name: str, _layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        self._inputs.setdefault(name, arguments[0])

    def _stop_recording(self) -> None:
        while self._hooks:
            self._hooks.pop().remove()
        self._inputs = {}

    @torch.no_grad()
    def _update_matrices(self) -> None:
        by_input: dict[int, Tensor] = {}  # The two heads share one input, and so one matrix.
        for name, inputs in self._inputs.items():
            if id(inputs) not in by_input:
                features_first = isinstance(self._layers[name], CellLinear)
                samples = inputs.T if features_first else inputs.reshape(-1, inputs.shape[-1])
                by_input[id(inputs)] = whitening_matrix(samples)
            self._matrices[name] = by_input[id(inputs)]

    def zero_grad(self) -> None:
        self._optimiser.zero_grad()

    def step(self) -> None:
        if self._hooks:
            self._update_matrices()
            self._stop_recording()
        for name, matrix in self._matrices.items():
            weight = self._layers[name].weight
            if weight.grad is not None:
                weight.grad = weight.grad @ matrix
        self._optimiser.step()

    def state_dict(self) -> dict[str, Tensor]:
        matrices = {f"whitener/{name}": matrix for name, matrix in self._matrices.items()}
        return self._optimiser.state_dict() | matrices

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._optimiser.load_state_dict(state)
        self._stop_recording()
        self._matrices = {}
        for name, layer in self._layers.items():
            if f"whitener/{name}" in state:
                matrix = state[f"whitener/{name}"].to(layer.weight)
                self._matrices[name] = matrix.view(layer.in_features, layer.in_features)
