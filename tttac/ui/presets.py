"""The runs that the Train tab starts with one key, and the pace at which a run is best watched."""

import math
from dataclasses import replace

from tttac.game.board import CLASSIC
from tttac.learning.settings import Settings
from tttac.training.choosing import choose_settings

# fmt: off
CALM = {
    # Plain Adam with a low learning rate spreads the learning over hundreds of updates. The critic
    # keeps up with the actor because it has its own layers and a higher learning rate. A large
    # batch makes the curves smooth.
    CLASSIC: {
        "equal_weights": "off", "precondition": "off", "explore": "0.8", "trunk": "separate",
        "batch": "4096", "rate": "0.003", "critic_rate": "0.012", "rate_decay": "0.2",
        "momentum": "0.8", "memory": "0.99", "entropy": "0.25", "cooling": "0.3",
    },
}
# fmt: on
PACES = (0.2, 0.5, 1, 1.5, 2.5, 5, 10, 25, 50, 150, 500, math.inf)  # updates a second
_SECONDS_TO_WATCH = 25
_SECONDS_TO_WATCH_OWN_CODE = 8  # Someone who is editing a file wants the result sooner.


def preset_of(settings: Settings) -> str | None:
    """The name of the preset that has these settings, apart from the seed."""
    board = settings.board
    if board not in CALM:
        return None
    for name, choices in (("calm", CALM[board]), ("quick", {})):
        if replace(settings, seed=0) == choose_settings({"board": board, **choices}):
            return name
    return None


def watching_pace(settings: Settings) -> float:
    """The pace at which a run learns slowly enough to follow. Larger boards are slow anyway."""
    if settings.board not in CALM:
        return math.inf
    defaults = choose_settings({"method": settings.method})
    if settings.precondition == defaults.precondition:
        updates_to_learn: float = settings.declared.updates_to_climb
    else:
        updates_to_learn = settings.schedule / 2
    seconds = _SECONDS_TO_WATCH_OWN_CODE if settings.code else _SECONDS_TO_WATCH
    wanted = updates_to_learn / seconds
    return min(PACES, key=lambda pace: abs(math.log(pace / wanted)))
