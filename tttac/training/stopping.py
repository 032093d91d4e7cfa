"""When a run stops, and the loop that trains until then."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tttac.game.board import Board
from tttac.learning.schedule import CONSTANT_SHARE
from tttac.learning.settings import GAMES, SECONDS, UNTIL
from tttac.support.errors import UserError
from tttac.support.signals import ForcedStop
from tttac.training.measurements import measurement_on
from tttac.training.session import Session


@dataclass(frozen=True)
class StopRule:
    games: int | None = None
    seconds: float | None = None
    until: str | None = None
    updates: int | None = None

    @classmethod
    def read(cls, games: object, seconds: object, until: object) -> "StopRule":
        return cls(
            games=None if games is None else GAMES.read("games", games),
            seconds=None if seconds is None else SECONDS.read("seconds", seconds),
            until=None if until is None else UNTIL.read("until", until),
        )

    def check(self, board: Board) -> None:
        if self.until and self.until not in measurement_on(board).goals:
            most = 12 if self.until == "perfect" else 16
            raise UserError(
                f"until {self.until}: {board} cannot be judged exactly (the limit is {most} cells)"
            )

    def progress(self, session: Session, seconds_before: float) -> float:
        """The share of the budget that is spent. The run stops when this reaches 1."""
        counters = session.run.counters
        shares = []
        if self.games:
            shares.append(counters.games / self.games)
        if self.updates is not None:
            shares.append((counters.updates + 1) / (self.updates + 1))
        if self.seconds:
            shares.append((counters.seconds - seconds_before) / self.seconds)
        return max(shares, default=counters.updates / session.settings.schedule)

    def goal_is_reached(self, session: Session) -> bool:
        if not self.until or session.run.counters.updates % session.updates_between_measurements:
            return False
        return session.note_milestones() in (self.until, "perfect")


Watcher = Callable[[Session, float], bool]
"""Called before each update with the share of the budget spent. False stops the run."""


def train_until(session: Session, stop: StopRule, watch: Watcher) -> float:
    """Update until the run should stop, and return the seconds spent. It saves on errors too."""
    before = session.run.counters.seconds
    try:
        session.measure()
        while (spent := stop.progress(session, before)) < 1:
            if stop.goal_is_reached(session) or not watch(session, spent):
                break
            session.step()
        session.measure()
        session.save()
    except (KeyboardInterrupt, ForcedStop) as interruption:
        session.save_after_interruption()
        interruption.add_note(_what_is_kept(session))
        raise
    except BaseException as error:
        if session.save() and isinstance(error, UserError):
            error.args = (f"{error}; {_what_is_kept(session)}",)
        raise
    return session.run.counters.seconds - before


def _what_is_kept(session: Session) -> str:
    if not session.saved_updates:
        return "nothing was saved"
    return f"the run is kept as it was at update {session.saved_updates:,}"


def with_schedule_fitted(watch: Watcher, seconds: float) -> Watcher:
    """Make the schedule last `seconds`, using the speed of the first updates.

    Nothing decays during those updates, so giving the final `schedule` would repeat the run.
    """

    def fit(session: Session, spent: float) -> bool:
        counters = session.run.counters
        if 0 < counters.seconds < 0.8 * CONSTANT_SHARE * seconds:
            schedule = min(round(counters.updates * seconds / counters.seconds), 10**9)
            session.run.settings = replace(session.settings, schedule=schedule)
        return watch(session, spent)

    return fit
