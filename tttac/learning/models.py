"""Building the network that a run's settings describe, and moving its weights in and out."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import nn

from tttac.agent.networks.dense import DenseNetwork
from tttac.agent.networks.per_cell import PerCellNetwork
from tttac.agent.networks.q_values import ActorAndQ, EpsilonGreedy
from tttac.agent.networks.shortlist import ShortlistNetwork
from tttac.errors import UserError, quoted
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.learning.aids.inputs import Planes
from tttac.learning.aids.reflex import Reflex
from tttac.learning.aids.symmetry import Symmetric
from tttac.learning.own_code import OwnModel
from tttac.learning.settings import Settings

T = TypeVar("T")
_global_generator = threading.RLock()


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Layers and dropout draw from torch's global generator: seed it, and put it back after."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with _global_generator, torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed ^ (seed >> 32))  # it reads only the low 32 bits
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


def _network(settings: Settings, board: Board) -> nn.Module:
    heads, separate = settings.heads, settings.trunk == "separate"
    if settings.code and settings.code.has_model:
        return OwnModel(settings.code, board, heads)
    if settings.per_cell:
        kind = ShortlistNetwork if settings.inputs == "shortlist" else PerCellNetwork
        return kind(board, settings.width, settings.rounds, heads, separate)
    if settings.inputs == "raw":
        return DenseNetwork(nn.Flatten(), board.cells, board.cells, settings.width, heads, separate)
    planes = Planes(board, lines=settings.inputs == "lines")
    return DenseNetwork(planes, planes.count, board.cells, settings.width, heads, separate)


def build_model(settings: Settings, weights: Mapping[str, Host], board: Board) -> nn.Module:
    """Without weights, the seed's first ones."""
    with seeded(settings.seed):
        model = _network(settings, board)
        if settings.symmetry and not settings.per_cell:
            model = Symmetric(model, board)
        if settings.reflex:
            model = Reflex(model, board)
    if settings.heads.q:
        model = ActorAndQ(model) if settings.heads.actor else EpsilonGreedy(model, settings.epsilon)
    if weights:
        _load(model, weights)
    return model


def unwrapped(named: Iterable[tuple[str, T]]) -> dict[str, T]:
    """By the names that the network itself gives them, whatever aids are wrapped around it."""
    return {re.sub(r"^(wrapped\.)+", "", name): item for name, item in named}


def weights_of(model: nn.Module) -> dict[str, Host]:
    tensors = unwrapped(model.state_dict().items())
    return {name: x.to("cpu", torch.float32, copy=True).numpy() for name, x in tensors.items()}


def _load(model: nn.Module, weights: Mapping[str, Host]) -> None:
    tensors = unwrapped(model.state_dict().items())
    for name in sorted(tensors.keys() | weights.keys()):
        shapes = [tuple(x[name].shape) if name in x else "missing" for x in (weights, tensors)]
        if shapes[0] != shapes[1]:
            raise UserError(
                f"the saved weights do not fit the network: {quoted(name)} is {shapes[0]} in the "
                f"profile, and {shapes[1]} in the network"
            )
        tensors[name].copy_(torch.tensor(weights[name]))
