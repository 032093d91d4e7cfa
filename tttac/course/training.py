"""What it means to train with the answer to an exercise: a short run of the real learner."""

import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from tttac.course.exercises import EXERCISES, Exercise
from tttac.storage.history import History
from tttac.training.devices import new_run
from tttac.training.session import Session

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


def compared_with(exercise: Exercise) -> Exercise:
    """The previous exercise. The first has none, so it is compared with its own reference answer.

    `loop` is passed over. Its run is far shorter and has another opponent, so it would show nothing
    about the exercise after it.
    """
    earlier = list(EXERCISES.values())[: exercise.number - 1]
    comparable = [other for other in earlier if other.name != "loop"]
    return comparable[-1] if comparable else exercise


def history_of(exercise: Exercise, file: Path | None) -> History:
    """Make the exercise's whole run. Without a file, the reference answer learns."""
    with tempfile.TemporaryDirectory() as folder:
        if file is None:
            file = Path(folder, exercise.file_name)
            file.write_text(exercise.reference, "utf-8")
        settings, games = training_settings(exercise, file)
        session = Session(*new_run(settings, "cpu"))
        session.measure()
        while session.run.counters.games < games:
            session.step()
        session.measure()
        session.close()
    return session.history
