"""Equal weights: each visited position counts once, however many games pass through it."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from tttac.game.tree import game_tree
from tttac.learning.aids.table import tree_index
from tttac.learning.batch import Batch
from tttac.learning.settings import Settings
from tttac.learning.update import Loss

FIELDS_WITH_GRADIENTS = (
    "log_prob",
    "entropy",
    "value",
    "logits",
    "q",
    "q_values",
    "decisive_value",
)


def with_equal_weights(loss_function: Loss) -> Loss:
    """The loss still takes a plain mean, but its gradient is that of a weighted mean."""

    def loss(batch: Batch, settings: Settings) -> Tensor:
        weights = move_weights(batch, settings)
        weighted = {}
        for name in FIELDS_WITH_GRADIENTS:
            field = getattr(batch, name)
            if field is not None and field.requires_grad:
                weighted[name] = scale_gradient(field, weights)
        return loss_function(replace(batch, **weighted), settings)  # type: ignore[arg-type]

    return loss


def move_weights(batch: Batch, settings: Settings) -> Tensor:
    """For each move, 1 / (the visits to its position), scaled so that the mean is 1."""
    position = tree_index(batch.boards, settings.board)
    if settings.symmetric:  # The network sees all rotations and reflections as one position.
        _, canonical_index, _ = game_tree(settings.board).up_to_symmetry
        position = canonical_index.take(position)
    visits = np.bincount(position).astype(np.float32)
    mean_visits = len(position) / np.count_nonzero(visits)
    weights = mean_visits / visits.take(position)
    return torch.as_tensor(weights, dtype=torch.float32, device=batch.boards.device)


def scale_gradient(field: Tensor, weights: Tensor) -> Tensor:
    """A tensor with the values of `field`, whose gradient is multiplied by each move's weight."""
    if field.ndim == 2:
        weights = weights.unsqueeze(1)
    # This is constant + weights · (field − constant). The difference is 0, but has a gradient.
    constant = field.detach()
    return torch.lerp(constant, field, weights)
