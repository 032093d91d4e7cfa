"""Building the network that a run's settings describe, and moving its weights in and out."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import torch
from torch import nn

from tttac.agent.networks.cell_features import CellEncoder
from tttac.agent.networks.dense import DenseNetwork
from tttac.agent.networks.layers import initialise_weights
from tttac.agent.networks.per_cell import PerCellNetwork
from tttac.agent.networks.shortlist import ShortlistNetwork
from tttac.agent.networks.shortlist_features import ShortlistEncoder
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.learning.aids.encoding_cache import CachedEncoder
from tttac.learning.aids.inputs import Planes
from tttac.learning.aids.reflex import Reflex, WinningMoves
from tttac.learning.aids.symmetry import Canonicalise, Symmetric
from tttac.learning.algorithm import BUILT_IN_ALGORITHM, Algorithm
from tttac.learning.guards import GuardedModel
from tttac.learning.q_values import ActorAndQ, EpsilonGreedy
from tttac.learning.seeding import seed_generator, seeded
from tttac.learning.settings import Settings
from tttac.support.errors import UserError, quoted

T = TypeVar("T")
EncoderWrapper = Callable[[nn.Module], nn.Module]


def build_model(
    settings: Settings,
    weights: Mapping[str, NDArray],
    board: Board,
    algorithm: Algorithm = BUILT_IN_ALGORITHM,
    cache_encodings: bool = False,
) -> nn.Module:
    """If `weights` is empty, the seed decides the initial weights."""
    wrap: EncoderWrapper = CachedEncoder if cache_encodings else _unchanged
    model = _network(settings, board, wrap)
    if settings.symmetry and not settings.per_cell:
        model = Symmetric(model, wrap(Canonicalise(board)))
    if settings.reflex:
        model = Reflex(model, wrap(WinningMoves(board)))
    if settings.heads.q and settings.heads.actor:
        model = ActorAndQ(model, algorithm)
    elif settings.heads.q:
        model = EpsilonGreedy(model, algorithm, settings.epsilon)
    if weights:
        _load_weights(model, weights)
    else:
        initialise_weights(model, seed_generator(torch.Generator(), settings.seed))
    return model


def _unchanged(encoder: nn.Module) -> nn.Module:
    return encoder


def _network(settings: Settings, board: Board, wrap: EncoderWrapper) -> nn.Module:
    heads = settings.heads
    if settings.code and settings.own_model:
        with seeded(settings.seed):
            return GuardedModel(settings.code, board, heads)

    width = settings.width
    rounds = settings.rounds
    separate = settings.trunk == "separate"
    if settings.inputs == "shortlist":
        encoder = wrap(ShortlistEncoder(board, with_links=rounds > 0))
        return ShortlistNetwork(encoder, board, width, rounds, heads, separate)
    if settings.inputs == "per-cell":
        cells = CellEncoder(board, for_messages=rounds > 0)
        return PerCellNetwork(wrap(cells), cells.count, board, width, rounds, heads, separate)
    if settings.inputs == "raw":
        return DenseNetwork(nn.Flatten(), board.cells, board.cells, width, heads, separate)
    planes = Planes(board, lines=settings.inputs == "lines")
    return DenseNetwork(wrap(planes), planes.count, board.cells, width, heads, separate)


def unwrapped(named: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Names as the network itself gives them, whichever aids are wrapped around it."""
    items = {}
    for name, item in named:
        while name.startswith("wrapped."):
            name = name.removeprefix("wrapped.")
        items[name] = item
    return items


def weights_of(model: nn.Module) -> dict[str, NDArray]:
    tensors = unwrapped(model.state_dict().items())
    return {name: x.to("cpu", torch.float32, copy=True).numpy() for name, x in tensors.items()}


def _load_weights(model: nn.Module, weights: Mapping[str, NDArray]) -> None:
    tensors = unwrapped(model.state_dict().items())
    for name in sorted(tensors.keys() | weights.keys()):
        saved_shape = weights[name].shape if name in weights else "missing"
        needed_shape = tuple(tensors[name].shape) if name in tensors else "missing"
        if saved_shape != needed_shape:
            raise UserError(
                f"the saved weights do not fit the network: {quoted(name)} is {saved_shape} in the "
                f"profile, and {needed_shape} in the network"
            )
        tensors[name].copy_(torch.tensor(weights[name]))
