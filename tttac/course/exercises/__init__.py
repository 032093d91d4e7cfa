"""The thirteen exercises, in order. Importing this does not import torch."""

import os
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import PurePath

from tttac.course.exercises.references import reference_text
from tttac.support.errors import UserError, quoted


@dataclass(frozen=True)
class Exercise:
    number: int
    name: str
    title: str
    sources: tuple[str, ...]
    """Where in the package the reference answer to each part is defined."""

    @property
    def parts(self) -> tuple[str, ...]:
        """The names that the student's file must define."""
        return tuple(source.rpartition(".")[2] for source in self.sources)

    @property
    def file_name(self) -> str:
        return f"{self.number:02}_{self.name}.py"

    @property
    def starter(self) -> str:
        """The text of the file that the student is given."""
        return files(__name__).joinpath(self.file_name).read_text("utf-8")

    @property
    def hints(self) -> tuple[str, ...]:
        """From a nudge to nearly the answer."""
        hints = tomllib.loads(files(__name__).joinpath("hints.toml").read_text("utf-8"))
        return tuple(hints[self.name])

    @property
    def reference(self) -> str:
        """The text of a file with a right answer."""
        return reference_text(self.sources)


_ANSWERS = "course.exercises.answers"
_POLICY = "learning.policy"
_RETURNS = "learning.returns"
_METHODS = "learning.methods"
_TABLE = [
    ("network", "A network with two heads", "course.starters.model.Model"),
    ("masking", "From logits to a policy", f"{_POLICY}.action_distribution"),
    ("returns", "The return", f"{_RETURNS}.discounted_returns"),
    ("reinforce", "REINFORCE", f"{_ANSWERS}.reinforce.loss"),
    ("baseline", "REINFORCE with a baseline", f"{_ANSWERS}.baseline.loss"),
    ("td_error", "The TD error", f"{_RETURNS}.td_error"),
    ("actor_critic", "Actor-critic", f"{_ANSWERS}.actor_critic.loss"),
    ("loop", "The whole training loop", f"{_ANSWERS}.loop.train"),
    ("n_step", "n-step returns", f"{_RETURNS}.n_step_returns"),
    ("gae", "GAE", f"{_RETURNS}.gae"),
    ("q_critic", "A Q critic", f"{_POLICY}.state_value", f"{_METHODS}.q_critic.loss"),
    ("q_learning", "Q-learning", f"{_POLICY}.epsilon_greedy", f"{_RETURNS}.q_target"),
    ("ppo", "PPO", f"{_METHODS}.ppo.loss"),
]
EXERCISES = {
    name: Exercise(number, name, title, tuple(sources))
    for number, (name, title, *sources) in enumerate(_TABLE, start=1)
}

# An upload site may put text before the number, and "-1" or " (1)" after a second upload.
_FILE_NAME = re.compile(rf"\d[-_. ]*({'|'.join(EXERCISES)})(?:-\d+| ?\(\d+\))?\.py$")


def exercise_of_file(name: str | os.PathLike[str]) -> Exercise | None:
    """The exercise of a file whose name ends in NAME.py after a number, such as 10_gae.py."""
    match = _FILE_NAME.search(PurePath(name).name.strip().lower())
    return EXERCISES[match[1]] if match else None


def exercise_named(name: object) -> Exercise:
    """The exercise that a user means by "td_error", "TD-error", "6" or "06_td_error.py"."""
    typed = re.sub(r"[- ]", "_", str(name).strip().lower()).removesuffix(".py")
    for exercise in EXERCISES.values():
        numbers = (str(exercise.number), f"{exercise.number:02}")
        if typed in (exercise.name, exercise.file_name.removesuffix(".py"), *numbers):
            return exercise
    raise UserError(f"there is no exercise {quoted(name)}: choose from {', '.join(EXERCISES)}")
