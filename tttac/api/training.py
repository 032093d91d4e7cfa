"""Training to a stop rule, as the command line and Python do it."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from tttac.api.agents import Agent
from tttac.api.devices import new_run
from tttac.api.logs import open_log
from tttac.api.session import Listener, Session
from tttac.errors import UserError
from tttac.game.arrays import Host
from tttac.game.board import Board
from tttac.learning.defaults import change_settings, choose_settings
from tttac.learning.settings import GAMES, SECONDS, UNTIL
from tttac.profiles import store
from tttac.profiles.format import read


@dataclass(frozen=True)
class StopRule:
    games: int | None = None
    seconds: float | None = None
    until: str | None = None

    @classmethod
    def read(cls, games: object, seconds: object, until: object) -> "StopRule":
        given = {"games": (GAMES, games), "seconds": (SECONDS, seconds), "until": (UNTIL, until)}
        return cls(**{n: spec.read(n, x) for n, (spec, x) in given.items() if x is not None})

    def check(self, board: Board) -> None:
        if self.until and not (board.listable if self.until == "perfect" else board.solvable):
            most = 12 if self.until == "perfect" else 16
            raise UserError(
                f"until {self.until}: {board} cannot be judged exactly (the limit is {most} cells)"
            )

    def progress(self, session: Session, seconds_before: float) -> float:
        """The share of the budget that is spent; 1 or more means stop."""
        counters, shares = session.run.counters, []
        if self.games:
            shares.append(counters.games / self.games)
        if self.seconds:
            shares.append((counters.seconds - seconds_before) / self.seconds)
        return max(shares, default=counters.updates / session.settings.schedule)

    def met(self, session: Session) -> bool:
        if not self.until or session.run.counters.updates % session.judge_every:
            return False
        return session.note_milestones() in (self.until, "perfect")


@dataclass(frozen=True)
class Trained:
    """What `tttac.train` returns."""

    agent: Agent
    history: dict[str, Host]
    """An array for each figure, with an entry for each measurement."""
    device: str
    games: int
    updates: int
    train_seconds: float
    """This call's time in updates, without set-up, judging and saving."""
    reached: str | None
    """"perfect", "unbeatable" or None."""


Watcher = Callable[[Session, float], bool]
"""Called before each update with the share of the budget spent. False stops the run."""


def drive(session: Session, stop: StopRule, watch: Watcher) -> float:
    """Step until told to stop, and save whatever happens. Returns the seconds of learning."""
    before = session.run.counters.seconds
    try:
        session.measure()
        while (spent := stop.progress(session, before)) < 1:
            if stop.met(session) or not watch(session, spent):
                break
            session.step()
        session.measure()
    finally:
        session.save(always=session.run.counters.updates > 0)
    return session.run.counters.seconds - before


def train_watched(
    name: str | None,
    settings: dict[str, object],
    stop: StopRule,
    watch: Watcher,
    *,
    device: str,
    resume: bool,
    overwrite: bool,
    logs: Sequence[str],
    listeners: Sequence[Listener] = (),
) -> Trained:
    if resume and overwrite:
        raise UserError("choose either resume or overwrite")
    if resume and name is None:
        raise UserError("resume needs the name of a profile")
    with ExitStack() as stack:
        path = (
            None if name is None else stack.enter_context(store.claimed(name, resume or overwrite))
        )
        if resume and name is not None:
            start = read(store.existing(name))
            start = replace(start, settings=change_settings(start.settings, settings))
            stop.check(start.settings.board)
        else:
            stop.check(choose_settings(settings).board)  # choosing a device takes seconds
            start, device = new_run(settings, device)
        label = path.stem if path else "unsaved"
        session = Session(start, device, partial(store.write, path) if path else None)
        stack.callback(session.close)
        mode = "a" if resume else "w" if overwrite else "x"
        opened = [stack.enter_context(open_log(x, label, start.settings, mode)) for x in logs]
        session.listeners = [*listeners, *opened]
        seconds = drive(session, stop, watch)
        run, agent = session.run, Agent.of(label, session.checkpoint())
        counts = run.counters.games, run.counters.updates
        return Trained(
            agent, session.history.columns(), run.device, *counts, seconds, session.moment.reached
        )


def train(
    name: str | None = None,
    *,
    games: int | None = None,
    seconds: float | None = None,
    until: str | None = None,
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    log: str | os.PathLike[str] | Sequence[str] = (),
    callback: Callable[[dict[str, float]], bool | None] | None = None,
    **settings: object,
) -> Trained:
    """Train an agent, and save it as profile `name` if one is given.

    Training stops at `games` in total, after `seconds` of learning, or when `until` ("unbeatable"
    or "perfect") is reached; without `games` or `seconds`, also at the end of the schedule.
    `settings` are those of `tttac train --help`, such as method="ppo" or board="6x7:4"; λ is `lam`.
    `callback` gets each measurement as a dict, and may return False to stop.
    """
    going = True

    def consult(row: dict[str, float]) -> None:
        nonlocal going
        if callback and (answer := callback(dict(row))) is not None and not answer:
            going = False

    return train_watched(
        name,
        settings,
        StopRule.read(games, seconds, until),
        lambda _session, _spent: going,
        device=device,
        resume=resume,
        overwrite=overwrite,
        logs=[os.fspath(log)] if isinstance(log, str | os.PathLike) else log,
        listeners=[consult],
    )
