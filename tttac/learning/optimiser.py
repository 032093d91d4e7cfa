"""The optimiser step that every method shares."""

import torch
from torch import Tensor
from torch.optim.adam import adam  # the Adam class would spend a second importing the compiler

from tttac.learning.model import ActorCritic
from tttac.learning.settings import Settings


class Optimiser:
    """Adam on the flat weights. The critic's own weights may have their own step size."""

    def __init__(self, model: ActorCritic, settings: Settings) -> None:
        self._settings = settings
        self.moments = torch.zeros(2, len(model.flat), device=model.flat.device)
        self.steps = torch.zeros(2, device=model.flat.device)
        size = sum(w.numel() for name, w in model.weights.items() if name.startswith("critic"))
        rates = [(slice(None), settings.rate)]
        if settings.critic_rate is not None:
            rates = [(slice(-size), settings.rate), (slice(-size, None), settings.critic_rate)]
        self._groups = [
            (part, rate, model.flat[part], *self.moments[:, part], steps)
            for (part, rate), steps in zip(rates, self.steps, strict=False)
        ]

    def step(self, gradient: Tensor, rate_share: float) -> None:
        for part, rate, weights, mean, square, steps in self._groups:
            # fmt: off
            adam(
                [weights], [gradient[part]], [mean], [square], [], [steps], fused=True,
                lr=rate * rate_share, beta1=self._settings.momentum, beta2=self._settings.memory,
                eps=1e-8, weight_decay=0.0, amsgrad=False, maximize=False,
            )
            # fmt: on
