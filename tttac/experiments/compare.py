"""Racing settings against each other, over several seeds."""

import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from tttac.evaluation.agents import opponent_of
from tttac.experiments.arms import ArmGiven, read_arms
from tttac.experiments.catalogue import USUAL_SEEDS, Experiment, experiment_named
from tttac.experiments.comparison import Comparison as Comparison
from tttac.experiments.comparison import Trial
from tttac.experiments.quantities import read_quantities
from tttac.game.board import CLASSIC, Board
from tttac.learning.settings import SEEDS, SPECS, Settings
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.history import History
from tttac.storage.own_agents import Source
from tttac.support.errors import DivergedError, UserError
from tttac.training.choosing import differences
from tttac.training.ignored import ignored_choices
from tttac.training.session import Session
from tttac.training.stopping import StopRule, drive

MOST_ARMS = 8
_MEASUREMENTS = 25


def run_trial(settings: Settings, stop: StopRule) -> History:
    session, measured = Session(Checkpoint.new(settings), "cpu"), 0

    def measure_evenly(session: Session, spent: float) -> bool:
        nonlocal measured
        if (due := int(spent * _MEASUREMENTS)) > measured:
            measured = due
            session.measure()
        return True

    try:
        drive(session, stop, measure_evenly)
    except DivergedError:
        session.measure()  # a result like any other: its curve ends here
    finally:
        session.close()
    return session.history


@dataclass(frozen=True)
class ComparisonPlan:
    """A checked plan for a comparison."""

    arms: dict[str, Settings]
    stop: StopRule
    seeds: range
    about: tuple[str, ...]
    experiment: Experiment | None

    @classmethod
    def plan(
        cls,
        arms: Sequence[ArmGiven] = (),
        board: str | Board | None = None,
        seeds: object = None,
        first_seed: object = 0,
        games: object = None,
        seconds: object = None,
        experiment: str | None = None,
        show: str | Sequence[str] = (),
    ) -> "ComparisonPlan":
        if games is not None and seconds is not None:
            raise UserError("give a budget of games or of seconds, not both")
        if not isinstance(arms, list | tuple):
            raise UserError('arms must be a list, such as ["a2c", "a2c steps=mc"]')
        chosen = None if experiment is None else experiment_named(experiment)
        if chosen and (arms or board):
            raise UserError("an experiment brings its own arms and board")
        arms, board = (
            chosen.arms if chosen else arms,
            Board.parse(CLASSIC if board is None else board),
        )
        if games is None and seconds is None:
            games, seconds = (chosen.games, None) if chosen else (None, usual_seconds(board))
        stop = StopRule.read(games, seconds, None)
        about = read_quantities(show) or (chosen.about if chosen else ("strength",))
        first = SPECS["seed"].read("seed", first_seed)
        if seeds is None:
            seeds = chosen.seeds if chosen else USUAL_SEEDS
        seed_range = range(first, first + SEEDS.read("seeds", seeds))
        SPECS["seed"].read("seed", seed_range[-1])
        if not 0 < len(arms) <= MOST_ARMS:
            raise UserError(f"give 1 to {MOST_ARMS} arms to compare, such as a2c and reinforce")
        read = read_arms(arms, board)
        if len(read) < len(arms):
            raise UserError("two arms are the same")
        for settings in read.values():
            opponent_of(settings)
        return cls(read, stop, seed_range, about, chosen)

    def ignored_choices(self) -> list[str]:
        return [note for settings in self.arms.values() for note in ignored_choices(settings)]

    def with_next_seeds(self) -> "ComparisonPlan":
        return replace(self, seeds=range(self.seeds.stop, self.seeds.stop + len(self.seeds)))

    def before_start(self) -> Comparison:
        unit = "games" if self.stop.games else "seconds"
        budget, title = getattr(self.stop, unit), self.experiment.title if self.experiment else ""
        return Comparison(
            tuple(self.arms),
            unit,
            budget,
            len(self.seeds),
            self.about,
            title,
            differences=differences(self.arms.values()),
        )

    def run(self, executor: Executor | None = None) -> Generator[Comparison, None, None]:
        """The standings, ten times a second. Closing the iterator cancels the race."""
        from tttac.experiments.pool import on_executor, on_own_cores

        jobs = {
            (arm, seed): partial(run_trial, replace(settings, seed=seed), self.stop)
            for seed in self.seeds
            for arm, settings in self.arms.items()
        }
        cores = max(settings.cores for settings in self.arms.values())
        standings = self.before_start()
        for arms in [list(self.arms)] if executor else self._arms_that_share_processes():
            part = {key: job for key, job in jobs.items() if key[0] in arms}
            race = on_executor(part, executor) if executor else on_own_cores(part, cores)
            with closing(race):
                for finished in race:
                    if trials := [Trial(*key, history) for key, history in finished.items()]:
                        standings = replace(standings, trials=(*standings.trials, *trials))
                    yield standings

    def _arms_that_share_processes(self) -> list[list[str]]:
        """An arm with a user's code has its own, so that it cannot change the other arms."""
        built_in = []
        with_code = []
        for arm, settings in self.arms.items():
            if settings.code or Source.parse(settings.opponent):
                with_code.append([arm])
            else:
                built_in.append(arm)
        return [*with_code, built_in]


def usual_seconds(board: Board) -> float:
    return 0.5 if board == CLASSIC else 10


def compare(
    arms: Sequence[ArmGiven] = (),
    *,
    seeds: int | None = None,
    games: int | None = None,
    seconds: float | None = None,
    board: str | Board | None = None,
    seed: int = 0,
    experiment: str | None = None,
    show: str | Sequence[str] = (),
    executor: Executor | None = None,
) -> Comparison:
    """Train each arm from `seeds` seeds (5), on an equal budget of `games` or `seconds`.

    An arm is text, such as "a2c steps=mc", or the settings of `train`, such as {"loss": my_loss}.
    The trials run on this machine's cores, or on `executor`: any `concurrent.futures.Executor`,
    such as Dask's `client.get_executor()`. If the race fails or is interrupted, the exception's
    `finished` is the comparison of the trials that had ended.
    """
    if executor is not None and not isinstance(executor, Executor):
        raise UserError(
            "executor must be a concurrent.futures.Executor; Dask's is client.get_executor()"
        )
    race = ComparisonPlan.plan(arms, board, seeds, seed, games, seconds, experiment, show)
    for note in race.ignored_choices():
        warnings.warn(note, stacklevel=2)
    comparison = race.before_start()
    try:
        with closing(race.run(executor)) as updates:
            for standings in updates:
                comparison = standings
    except BaseException as error:
        vars(error)["finished"] = comparison
        if comparison.trials:
            error.add_note(f"Its .finished holds the {len(comparison.trials)} runs that had ended.")
        raise
    return comparison
