"""The optimiser step that every method shares."""

from torch import Tensor
from torch.optim.adam import adam  # the Adam class would spend a second importing the compiler

from tttac.learning.model import ActorCritic
from tttac.learning.settings import Settings


class Optimiser:
    """Adam on the flat weights. The critic's own weights may have their own step size."""

    def __init__(self, model: ActorCritic, settings: Settings) -> None:
        self._settings, self._weights = settings, model.flat
        self.moments = model.flat.new_zeros(2, len(model.flat))
        self.steps = model.flat.new_zeros(2)  # one count for each step size
        size = sum(w.numel() for name, w in model.weights.items() if name.startswith("critic"))
        self._rates: list[tuple[slice, float]] = [(slice(None), settings.rate)]
        if settings.critic_rate is not None:
            self._rates = [
                (slice(-size), settings.rate),
                (slice(-size, None), settings.critic_rate),
            ]

    def step(self, gradient: Tensor, rate_share: float) -> None:
        for group, (part, rate) in enumerate(self._rates):
            adam(
                [self._weights[part]],
                [gradient[part]],
                [self.moments[0, part]],
                [self.moments[1, part]],
                [],
                [self.steps[group]],
                lr=rate * rate_share,
                beta1=self._settings.momentum,
                beta2=self._settings.memory,
                eps=1e-8,
                weight_decay=0.0,
                amsgrad=False,
                maximize=False,
                fused=True,
            )
