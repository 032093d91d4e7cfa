"""The runs that the Train tab offers on one key, and the pace at which each is best watched."""

import math
from dataclasses import replace

from tttac.game.board import CLASSIC
from tttac.learning.settings import Settings
from tttac.training.choosing import choose_settings

# fmt: off
CALM = {
    # Plain Adam and small steps spread the climb over hundreds of updates. A critic with its own
    # trunk and longer steps keeps up with the actor, and a large batch makes the curves smooth.
    CLASSIC: {
        "equal_weights": "off", "precondition": "off", "explore": "0.8", "trunk": "separate",
        "batch": "4096", "rate": "0.003", "critic_rate": "0.012", "rate_decay": "0.2",
        "momentum": "0.8", "memory": "0.99", "entropy": "0.25", "cooling": "0.3",
    },
}
# fmt: on
PACES = (0.2, 0.5, 1, 1.5, 2.5, 5, 10, 25, 50, 150, 500, math.inf)  # updates a second
_CLIMB_SECONDS = 25
_CLIMB_SECONDS_WITH_CODE = 8  # between two edits, nobody wants a lecture


def preset_of(settings: Settings) -> str | None:
    """The name of the preset that a run follows, with any seed."""
    board, unseeded = settings.board, replace(settings, seed=0)
    presets = {"calm": CALM[board], "quick": {}} if board in CALM else {}
    matching = (x for x in presets if unseeded == choose_settings({"board": board, **presets[x]}))
    return next(matching, None)


def talking_pace(settings: Settings) -> float:
    """The pace that spreads the climb over about 25 s. Larger boards are slow enough anyway."""
    if settings.board not in CALM:
        return math.inf
    as_tuned = settings.precondition == choose_settings({"method": settings.method}).precondition
    climb = settings.declared.updates_to_climb if as_tuned else settings.schedule / 2
    wanted = climb / (_CLIMB_SECONDS_WITH_CODE if settings.code else _CLIMB_SECONDS)
    return min(PACES, key=lambda pace: abs(math.log(pace / wanted)))
