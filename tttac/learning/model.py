"""A network's weights as a torch module, and their gradient."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from tttac.agent.inputs import Inputs
from tttac.agent.network import MESSAGE, Network, Outputs, linear
from tttac.game.arrays import Host, to_host
from tttac.game.rules import rules_of
from tttac.learning.sparse import SparseMatrix

DAMPING = 0.1  # of the mean second moment


class ActorCritic(nn.Module):
    """All weights are views of one flat tensor, so that Adam and A3C move them in one call."""

    def __init__(self, network: Network, flat: Tensor) -> None:
        super().__init__()
        self.network, self.flat = network, flat
        self.weights = {name: nn.Parameter(view) for name, view in self.views(flat).items()}
        for name, weight in self.weights.items():
            self.register_parameter(name, weight)
        self._gradient = torch.zeros_like(flat)
        self._gradient_views = self.views(self._gradient)
        self.whiteners: dict[str, Tensor] = {}
        self._unmeasured: set[str] = set()
        self._incidence = None
        if network.rounds and flat.is_cpu:
            self._incidence = SparseMatrix(rules_of(network.board).incidence, MESSAGE)

    def views(self, flat: Tensor) -> dict[str, Tensor]:
        shapes = self.network.shapes()
        parts = torch.split(flat, [rows * columns for rows, columns in shapes.values()])
        return {name: part.view(shapes[name]) for name, part in zip(shapes, parts, strict=True)}

    def load(self, weights: Mapping[str, Host]) -> None:
        for name, view in self.views(self.flat).items():
            view.copy_(torch.tensor(weights[name]))

    def frozen(self) -> dict[str, Host]:
        return {name: to_host(weight).copy() for name, weight in self.weights.items()}

    def forward(self, inputs: Inputs, epsilon: float) -> Outputs:
        if self._incidence:
            inputs = inputs._replace(incidence=self._incidence)
        return self.network.forward(self._layer, inputs, epsilon)

    def _layer(self, name: str, x: Tensor) -> Tensor:
        if (weight := f"{name}_weight") in self._unmeasured:
            self._unmeasured.remove(weight)
            self.whiteners[weight] = _whitener(x.detach())
        y: Tensor = linear(self.weights, name, x)
        return y

    def refresh_whiteners(self) -> None:
        """Measure each layer's input on the next forward pass."""
        self._unmeasured = {name for name in self.weights if "direct" not in name}

    def gradient(self, loss: Tensor) -> Tensor:
        """The flat gradient; whitened, once the layers' inputs have been measured."""
        gradients = torch.autograd.grad(loss, list(self.weights.values()))
        for (name, view), gradient in zip(self._gradient_views.items(), gradients, strict=True):
            if name in self.whiteners:
                torch.mm(gradient, self.whiteners[name], out=view)
            else:
                view.copy_(gradient)
        return self._gradient


def _whitener(x: Tensor) -> Tensor:
    """The damped inverse of an input's second moments: the input half of K-FAC."""
    moments = x @ x.T
    moments /= moments.diagonal().mean() + 1e-12
    moments.diagonal().add_(DAMPING)
    inverse: Tensor = torch.linalg.inv_ex(moments).inverse.contiguous()
    return inverse
