"""What it means to train with the answer to an exercise: a short run of the real learner."""

import os
from typing import Any, NamedTuple

from tttac.course.exercises import Exercise

_GAMES_PER_UPDATE = 256
_UPDATES = 150
_GAMES_OF_A_LOOP = 600  # A loop plays one game at a time, which is far slower.

# The runs share the seed and the number of games, so that their curves can be drawn together.
_SHARED = {
    "aids": False,
    "seed": 0,
    "batch": _GAMES_PER_UPDATE,
    "schedule": _UPDATES,
}
_REINFORCE = {"method": "reinforce", "trunk": "shared"}
_ONE_STEP = {"method": "a2c", "rollout": "whole"}
# Under these settings, the learner really calls what the student has written.
_OF_EXERCISE: dict[str, dict[str, Any]] = {
    "network": _ONE_STEP,
    "masking": _ONE_STEP,
    "returns": _REINFORCE,
    "reinforce": _REINFORCE,
    "baseline": _REINFORCE,
    "td_error": _ONE_STEP,
    "actor_critic": _ONE_STEP,
    "n_step": {"method": "a2c", "steps": 3},
    "gae": {"method": "a2c", "lam": 0.9},
    "q_critic": {"method": "q-critic", "rollout": "whole"},
    "q_learning": {"method": "q-learning", "rollout": "whole"},
    "ppo": {"method": "ppo", "lam": 0.9},
}


class ExerciseRun(NamedTuple):
    settings: dict[str, Any]
    """For `choose_settings(settings)`, or for `tttac.train(**settings, games=games)`."""
    games: int
    """Where the run stops."""


def training_settings(exercise: Exercise, file: str | os.PathLike[str]) -> ExerciseRun:
    """A run of a few seconds, without aids, that learns with this file. Nothing is run yet."""
    if exercise.name == "loop":
        of_loop = {"code": file, "method": "textbook", "seat": "both", "seed": 0}
        return ExerciseRun(of_loop, _GAMES_OF_A_LOOP)
    settings = {"code": file} | _SHARED | _OF_EXERCISE[exercise.name]
    return ExerciseRun(settings, _GAMES_PER_UPDATE * _UPDATES)
