"""Planning a comparison and running it: each arm is trained from several seeds."""

from collections.abc import Callable, Generator, Sequence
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
from tttac.support.errors import DivergedError, UserError, check_type
from tttac.support.tracebacks import warn_at_users_line
from tttac.training.choosing import differences
from tttac.training.ignored import ignored_choices
from tttac.training.session import Session
from tttac.training.stopping import StopRule, train_until

MOST_ARMS = 8
_MEASUREMENTS = 25


def run_trial(settings: Settings, stop: StopRule) -> History:
    session = Session(Checkpoint.new(settings), "cpu")
    measured = 0

    def measure_evenly(session: Session, spent: float) -> bool:
        nonlocal measured
        due = int(spent * _MEASUREMENTS)
        if due > measured:
            measured = due
            session.measure()
        return True

    try:
        train_until(session, stop, measure_evenly)
    except DivergedError:
        session.measure()  # Divergence is a result too. The curve ends here.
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
        if chosen:
            arms = chosen.arms
        board = Board.parse(CLASSIC if board is None else board)
        if games is None and seconds is None:
            if chosen:
                games = chosen.games
            else:
                seconds = usual_seconds(board)
        stop = StopRule.read(games, seconds, None)
        about = read_quantities(show)
        if not about:
            about = chosen.about if chosen else ("strength",)
        first = SPECS["seed"].read("seed", first_seed)
        if seeds is None:
            seeds = chosen.seeds if chosen else USUAL_SEEDS
        seed_range = range(first, first + SEEDS.read("seeds", seeds))
        SPECS["seed"].read("seed", seed_range[-1])  # The last seed must be in range too.
        if not 0 < len(arms) <= MOST_ARMS:
            raise UserError(f"give 1 to {MOST_ARMS} arms to compare, such as a2c and reinforce")
        settings_by_arm = read_arms(arms, board)
        if len(settings_by_arm) < len(arms):
            raise UserError("two arms are the same")
        for settings in settings_by_arm.values():
            opponent_of(settings)  # This refuses an opponent that cannot be loaded.
        return cls(settings_by_arm, stop, seed_range, about, chosen)

    def ignored_choices(self) -> list[str]:
        notes = [note for settings in self.arms.values() for note in ignored_choices(settings)]
        return list(dict.fromkeys(notes))  # Arms with the same code may give the same note.

    def with_next_seeds(self) -> "ComparisonPlan":
        return replace(self, seeds=range(self.seeds.stop, self.seeds.stop + len(self.seeds)))

    def before_start(self) -> Comparison:
        unit = "games" if self.stop.games else "seconds"
        return Comparison(
            arms=tuple(self.arms),
            unit=unit,
            budget=getattr(self.stop, unit),
            seeds=len(self.seeds),
            about=self.about,
            title=self.experiment.title if self.experiment else "",
            differences=differences(self.arms.values()),
        )

    def run(self, executor: Executor | None = None) -> Generator[Comparison, None, None]:
        """Yield the results so far, ten times a second. Closing the iterator cancels the rest."""
        from tttac.experiments.pool import on_executor, on_own_cores

        cores = max(settings.cores for settings in self.arms.values())
        groups = [list(self.arms)] if executor else self._arms_that_share_processes()
        comparison = self.before_start()
        for arms in groups:
            jobs = {
                (arm, seed): partial(run_trial, replace(self.arms[arm], seed=seed), self.stop)
                for seed in self.seeds
                for arm in arms
            }
            results = on_executor(jobs, executor) if executor else on_own_cores(jobs, cores)
            with closing(results):
                for finished in results:
                    for (arm, seed), history in finished.items():
                        trials = (*comparison.trials, Trial(arm, seed, history))
                        comparison = replace(comparison, trials=trials)
                    yield comparison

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
    progress: Callable[[float, str], object] | None = None,
) -> Comparison:
    """Train each arm from `seeds` seeds (5), on an equal budget of `games` or `seconds`.

    An arm is text, such as "a2c steps=mc", or the settings of `train`, such as {"loss": my_loss}.
    The trials run on this machine's cores, or on `executor`: any `concurrent.futures.Executor`,
    such as Dask's `client.get_executor()`. If it fails or is interrupted, the exception's
    `finished` is the comparison of the trials that had ended. `progress` gets the share done and
    a note.
    """
    check_type("progress", progress, Callable | None, "a function")  # type: ignore[arg-type]
    if executor is not None and not isinstance(executor, Executor):
        raise UserError(
            "executor must be a concurrent.futures.Executor; Dask's is client.get_executor()"
        )
    plan = ComparisonPlan.plan(arms, board, seeds, seed, games, seconds, experiment, show)
    for note in plan.ignored_choices():
        warn_at_users_line(note)
    comparison = plan.before_start()
    try:
        with closing(plan.run(executor)) as updates:
            for newer in updates:
                comparison = newer
                if progress:
                    done = len(comparison.trials)
                    progress(done / comparison.planned, f"{done} of {comparison.planned} runs")
    except BaseException as error:
        error.finished = comparison  # type: ignore[attr-defined]
        if comparison.trials:
            error.add_note(f"Its .finished holds the {len(comparison.trials)} runs that had ended.")
        raise
    return comparison
