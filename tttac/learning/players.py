"""From a run's weights to a player, which loads torch only for its first prediction."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from tttac.agent.network_player import FrozenNetwork, NetworkPlayer
from tttac.agent.table import TablePlayer
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.learning.schedule import settings_at
from tttac.learning.settings import Settings
from tttac.support.errors import UserError, quoted

if TYPE_CHECKING:
    from torch import nn


def player_of(
    settings: Settings,
    weights: Mapping[str, NDArray],
    updates: int,
    table: TablePlayer | None = None,
) -> NetworkPlayer:
    network = FrozenNetwork(
        weights,
        partial(_build, settings_at(settings, updates), weights),
        symmetric=settings.symmetric,
        size_independent=settings.per_cell,
        has_actor=settings.heads.actor,
        has_reflex=settings.reflex,
    )
    return NetworkPlayer(settings.board, network, table, gamma=settings.gamma)


def _build(settings: Settings, weights: Mapping[str, NDArray], board: Board) -> "nn.Module":
    code = settings.code
    if code and code.has_model and not code.loaded:
        raise UserError(
            f"this agent's Model is in {quoted(code.name)}, and a profile never runs code: "
            "name the file too, as in NAME@FILE.py"
        )
    from tttac.learning.models import build_model

    return build_model(settings, weights, board)
