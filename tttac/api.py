"""The public calls and their results. `import tttac` offers the same names."""

import os
from collections.abc import Callable

from tttac.course import check as checking
from tttac.course.checks.verdict import Verdict
from tttac.course.marking import grade as marking
from tttac.course.marking.results import Grades
from tttac.evaluation import agents
from tttac.evaluation.agents import Agent, Analysis
from tttac.evaluation.review import games as reviewing
from tttac.evaluation.review.verdicts import Review
from tttac.evaluation.tournament import round_robin
from tttac.evaluation.tournament.results import Tournament
from tttac.experiments import compare as comparing
from tttac.experiments import figures
from tttac.experiments.comparison import Comparison
from tttac.notebook.progress import training_progress, with_progress
from tttac.support.errors import UserError, check_type, quoted
from tttac.support.notebook import notebook_shell
from tttac.support.tracebacks import hides_our_frames, warn_at_users_line
from tttac.training.session import Session
from tttac.training.stopping import StopRule
from tttac.training.train import Trained, train_watched

__all__ = [
    "Agent",
    "Analysis",
    "Comparison",
    "Grades",
    "Review",
    "Tournament",
    "Trained",
    "UserError",
    "Verdict",
    "check",
    "compare",
    "grade",
    "judge",
    "load",
    "plot",
    "review",
    "tournament",
    "train",
]

check = hides_our_frames(checking.check)
compare = hides_our_frames(with_progress("Comparing", comparing.compare))
grade = hides_our_frames(with_progress("Marking", marking.grade))
judge = hides_our_frames(agents.judge)
load = hides_our_frames(agents.load)
plot = hides_our_frames(figures.plot)
review = hides_our_frames(reviewing.review)
tournament = hides_our_frames(with_progress("Playing", round_robin.tournament))

# Pickle finds a function by its module and name, as when `tttac.judge` is sent to a process pool.
for _call in (check, compare, grade, judge, load, plot, review, tournament):
    _call.__module__ = __name__


@hides_our_frames
def train(
    name: str | None = None,
    *,
    games: int | None = None,
    seconds: float | None = None,
    until: str | None = None,
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    like: str | os.PathLike[str] | None = None,
    loss: Callable[..., object] | None = None,
    model: Callable[..., object] | None = None,
    code: str | os.PathLike[str] | None = None,
    log: str | os.PathLike[str] | list[str] | tuple[str, ...] | None = (),
    callback: Callable[[dict[str, float]], bool | None] | None = None,
    progress: bool = True,
    **settings: object,
) -> Trained:
    """Train an agent, and save it as profile `name` if one is given.

    Training stops at `games` in total, after `seconds` of learning, or when `until` ("unbeatable"
    or "perfect") is reached; without `games` or `seconds`, also at the end of the schedule.
    `settings` are those of `tttac train --help`, such as method="ppo" or board="6x7:4"; λ is `lam`.
    `callback` gets each measurement as a dict, and may return False to stop.

    `loss(batch, settings)` and `model(board)` replace the method's loss and the built-in network;
    a function of the course is passed by its name, as in `gae=my_gae`. `code` is a file that
    defines any of these. `like` names a run to repeat.

    With `overwrite`, the run is saved as the profile `NAME-new` until it ends or is stopped on
    purpose. If it fails, both profiles stay.

    A notebook shows the run as it learns, and a terminal shows a bar, unless `progress` is False.
    Interrupting a notebook's kernel ends the run, and the call returns what it has learned.
    """
    check_type("name", name, str | None, "a profile's name")
    check_type("resume", resume, int, "True or False")
    check_type("overwrite", overwrite, int, "True or False")
    check_type("progress", progress, int, "True or False")
    if callback is not None and not callable(callback):
        raise UserError(f"callback must be a function, not {quoted(callback)}")
    keep_training = True

    def call_back(row: dict[str, float]) -> None:
        nonlocal keep_training
        answer = callback(dict(row)) if callback else None
        if answer is not None and not answer:
            keep_training = False

    if log is None:
        log = []
    stop = StopRule.read(games, seconds, until)
    with training_progress(name, progress) as shown:

        def watch(session: Session, spent: float) -> bool:
            shown.watch(session, spent)
            return keep_training

        trained = train_watched(
            name,
            settings | {"loss": loss, "model": model, "code": code},
            stop,
            watch,
            device=device,
            resume=resume,
            overwrite=overwrite,
            like=like,
            logs=log if isinstance(log, list | tuple) else [log],
            listeners=[call_back],
            warn=warn_at_users_line,
            return_if_interrupted=notebook_shell() is not None,
        )
        shown.finish(trained)
    return trained
