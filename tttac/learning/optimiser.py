"""Adam and SGD, with the interface of `torch.optim`.

The classes of `torch.optim` import the compiler, which delays the first update by 0.8 s.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.optim.adam import adam

ParameterGroup = dict[str, Any]
"""As in `torch.optim`, it holds "params", their "param_names" and their learning rate, "lr"."""


class Optimiser(Protocol):
    param_groups: list[ParameterGroup]

    def zero_grad(self) -> None: ...

    def step(self) -> None: ...

    def state_dict(self) -> dict[str, Tensor]:
        """Later steps do not change the tensors that this returns."""

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        """Whatever `state` does not hold is reset."""


class SGD:
    """Stochastic gradient descent, as in the textbook: θ ← θ − α∇L."""

    def __init__(self, param_groups: list[ParameterGroup]) -> None:
        self.param_groups = param_groups

    def zero_grad(self) -> None:
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    parameter -= group["lr"] * parameter.grad

    def state_dict(self) -> dict[str, Tensor]:
        return {}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        """SGD has no state."""


class Adam(SGD):
    """It divides a running mean of each gradient by the root of a running mean of its square."""

    def __init__(self, param_groups: list[ParameterGroup], betas: tuple[float, float]) -> None:
        super().__init__(param_groups)
        self._betas = betas
        self._state: dict[str, Tensor] = {}  # A profile stores the tensors under these names.
        for group in param_groups:
            for name, parameter in zip(group["param_names"], group["params"], strict=True):
                self._state[f"mean/{name}"] = torch.zeros_like(parameter)
                self._state[f"square/{name}"] = torch.zeros_like(parameter)
                self._state[f"steps/{name}"] = torch.zeros((), device=parameter.device)

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            named = zip(group["param_names"], group["params"], strict=True)
            parameters = {name: x for name, x in named if x.grad is not None}
            adam(
                params=list(parameters.values()),
                grads=[parameter.grad for parameter in parameters.values()],
                exp_avgs=[self._state[f"mean/{name}"] for name in parameters],
                exp_avg_sqs=[self._state[f"square/{name}"] for name in parameters],
                max_exp_avg_sqs=[],
                state_steps=[self._state[f"steps/{name}"] for name in parameters],
                lr=group["lr"],
                beta1=self._betas[0],
                beta2=self._betas[1],
                eps=1e-8,
                weight_decay=0.0,
                amsgrad=False,
                maximize=False,
                fused=True,
            )

    def state_dict(self) -> dict[str, Tensor]:
        return {name: tensor.clone() for name, tensor in self._state.items()}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self._state.items():
            if name in state:
                tensor.copy_(state[name].view_as(tensor))
            else:
                tensor.zero_()
