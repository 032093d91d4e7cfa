"""Equal weights: each visited position counts once, however many games pass through it.

The loss still takes a plain mean. Each move's gradient is scaled on its way back to the network.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tttac.learning.aids.table import distinct_positions
from tttac.learning.batch import Batch
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.update import Loss


def with_equal_weights(loss_of: Loss, games: SelfPlay) -> Loss:
    def loss(batch: Batch, settings: Settings) -> Tensor:
        position = distinct_positions(games)
        visits = np.bincount(position).astype(np.float32)
        share = len(position) / np.count_nonzero(visits) / visits.take(position)
        scale = torch.as_tensor(share, dtype=torch.float32, device=batch.value.device)
        scaled: dict[str, Any] = {
            name: _scale_gradient(x, scale)
            for name in ("log_prob", "entropy", "value", "q", "decisive")
            if (x := getattr(batch, name)) is not None and x.requires_grad
        }
        return loss_of(replace(batch, **scaled), settings)

    return loss


def _scale_gradient(x: Tensor, scale: Tensor) -> Tensor:
    x.register_hook(scale.mul)  # type: ignore[no-untyped-call]
    return x.view_as(x)  # whose own gradient stays as the loss made it
