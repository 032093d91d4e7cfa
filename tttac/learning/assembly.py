"""Putting a run's parts together: the plain ones, and around them the aids that it has on."""

from torch import nn

from tttac.agent.player import Player
from tttac.learning.aids.abandon import leaving_dull_games
from tttac.learning.aids.contempt import with_contempt
from tttac.learning.aids.explore import with_exploring_starts
from tttac.learning.aids.precondition import Whitened
from tttac.learning.aids.remember import remember_encodings
from tttac.learning.aids.table import TablePlay
from tttac.learning.models import unwrapped
from tttac.learning.optimiser import Adam, Optimiser
from tttac.learning.own_code import guarded_loss
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.two_passes import TwoPasses
from tttac.learning.update import Loss


def games_for(
    settings: Settings, model: nn.Module, opponent: Player | None, device: str
) -> SelfPlay:
    if settings.aids:
        remember_encodings(model)
    kind = SelfPlay
    if settings.plays_from_a_table:
        kind = TablePlay
    elif settings.own_model:
        kind = TwoPasses
    games = kind(settings, model, opponent, device)
    if settings.explore:
        games.openings = with_exploring_starts(games)
    if "abandon" in settings.aids_in_use():
        games.go_on_with = leaving_dull_games(games)
    return games


def loss_for(settings: Settings) -> Loss:
    code = settings.code
    loss = guarded_loss(code) if code and code.has_loss else settings.declared.loss
    return with_contempt(loss) if settings.contempt else loss


def adam_for(settings: Settings, model: nn.Module) -> Optimiser:
    return Adam(unwrapped(model.named_parameters()), settings)


def preconditioned(optimiser: Optimiser, settings: Settings, model: nn.Module) -> Optimiser:
    layers = {n: x for n, x in unwrapped(model.named_modules()).items() if isinstance(x, nn.Linear)}
    return Whitened(optimiser, layers) if settings.precondition else optimiser
