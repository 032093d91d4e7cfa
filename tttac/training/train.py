"""Training as the command line and Python do it: a new, resumed or repeated run."""

import os
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from tttac.evaluation.agents import Agent, load_stored
from tttac.evaluation.strength_summary import strength_in_words
from tttac.game.arrays import NDArray
from tttac.learning.settings import flag
from tttac.storage import store
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.format import read, read_summary
from tttac.support.errors import UserError, quoted
from tttac.support.notebook import as_html
from tttac.support.signals import GRACE_SECONDS, no_forced_stop
from tttac.training.choosing import change_settings, choose_settings, with_code_loaded
from tttac.training.devices import new_run, why_the_cpu
from tttac.training.ignored import ignored_choices
from tttac.training.logs import Logs
from tttac.training.opponent import with_opponent
from tttac.training.saving import ProfileWriter
from tttac.training.session import Listener, Session
from tttac.training.stopping import StopRule, Watcher, train_until, with_schedule_fitted

UNSAVED = "unsaved"  # the name of an agent that has no profile
# A user's code runs only when they name it, so `like` allows these two to be given again.
_ALLOWED_WITH_LIKE = ("code", "opponent")


@dataclass(frozen=True, repr=False)
class Trained:
    """What `tttac.train` returns."""

    agent: Agent
    history: dict[str, NDArray]
    """An array for each figure, with an entry for each measurement."""
    device: str
    games: int
    updates: int
    train_seconds: float
    """This call's time in updates, without set-up, judging and saving."""
    reached: str | None
    """"perfect", "unbeatable" or None."""
    interrupted: bool = False
    """Whether a notebook's kernel was interrupted before the run had ended."""

    def __repr__(self) -> str:
        columns = textwrap.fill(f"history has the columns {', '.join(self.history)}", 100)
        return "\n".join([f"Trained {self.agent.name}: {self.summary()}", columns])

    _repr_html_ = as_html

    def summary(self) -> str:
        """A few lines: the strength reached, what was trained, and what it cost."""
        run = self.agent.checkpoint
        assert run is not None
        settings = run.settings
        method = settings.method
        if settings.code:
            method += f" with the {settings.code.description} of {settings.code.name}"
        lines = [
            strength_in_words(run.history.latest),
            f"{method} on {settings.board}, seed {settings.seed}, on {self.device}",
            f"{self.games:,} games, {self.updates:,} updates, {self.train_seconds:.2f} s",
        ]
        if not settings.self_play:
            counters = run.counters
            results = f"{counters.wins:,} won, {counters.draws:,} drawn, {counters.losses:,} lost"
            lines.append(f"Training games against {settings.opponent}: {results}")
        if "staleness" in self.history:
            staleness = np.nanmean(self.history["staleness"])
            lines.append(f"Gradients were {staleness:.1f} updates stale (A2C's are always 0)")
        if self.interrupted:
            lines.append("interrupted before its end")
        return "\n".join(lines)


def _repeat_of(
    name: str | os.PathLike[str], given: Mapping[str, object], stop: StopRule
) -> tuple[Checkpoint, StopRule]:
    """The start of a run that repeats a stored one. By default it stops at the same update."""
    original = load_stored(name).checkpoint
    if original is None:
        raise UserError(f"like {quoted(name)}: it has no run to repeat")
    for setting, value in given.items():
        if value is not None and setting not in _ALLOWED_WITH_LIKE:
            raise UserError(f"like repeats a run as it was, so {flag(setting)} cannot be given too")
    start = original.from_the_start()
    start = replace(start, settings=change_settings(start.settings, given))
    if stop == StopRule():
        stop = StopRule(updates=original.counters.updates)
    return start, stop


def _temporary_files_in_words(profile: ProfileWriter | None, logs: Logs) -> list[str]:
    """A phrase for each profile or log that the run has not replaced yet."""
    phrases = []
    if profile and profile.temporary_path:
        old = quoted(profile.path.stem)
        new = quoted(profile.temporary_path.stem)
        phrases.append(f"{old} is unchanged, and the new run is the profile {new}")
    for path in logs.temporary_paths():
        phrases.append(f"the new log is {quoted(path)}")
    return phrases


def _train_and_replace(
    session: Session,
    stop: StopRule,
    watch: Watcher,
    profile: ProfileWriter | None,
    logs: Logs,
    inform: Callable[[str], object] | None,
) -> None:
    """What the run overwrites is replaced only when it ends, or is stopped on purpose."""
    update_began = time.monotonic()

    def watch_and_inform(session: Session, spent: float) -> bool:
        nonlocal inform, update_began
        update_began = time.monotonic()
        if inform and session.saved_updates:
            if phrases := _temporary_files_in_words(profile, logs):
                inform(f"until this run ends, {'; '.join(phrases)}")
            inform = None
        return watch(session, spent)

    def replace_the_old_files() -> None:
        with no_forced_stop():
            if profile:
                profile.finish()
            logs.finish()

    try:
        try:
            train_until(session, stop, watch_and_inform)
        except KeyboardInterrupt:
            is_stuck = session.runs_user_code and time.monotonic() - update_began > GRACE_SECONDS
            if not is_stuck:
                replace_the_old_files()
            raise
        replace_the_old_files()
    except BaseException as error:
        for phrase in _temporary_files_in_words(profile, logs):
            if isinstance(error, UserError):
                error.args = (f"{error}; {phrase}",)
            else:
                error.add_note(phrase)
        raise


def train_watched(
    name: str | None,
    settings: Mapping[str, object],
    stop: StopRule,
    watch: Watcher,
    *,
    device: str,
    resume: bool,
    overwrite: bool,
    logs: Sequence[str | os.PathLike[str]],
    like: str | os.PathLike[str] | None = None,
    listeners: Sequence[Listener] = (),
    warn: Callable[[str], object],
    inform: Callable[[str], object] | None = None,
    return_if_interrupted: bool = False,
) -> Trained:
    """Train, and call `watch` before each update.

    `warn` gets a sentence about each choice that has no effect. `inform` is told where the run is
    kept while it must not yet replace a profile or a log. With `return_if_interrupted`, a
    `KeyboardInterrupt` ends the run, and the call returns what was learned until then.
    """
    if resume and (overwrite or like is not None):
        raise UserError(f"choose either resume or {'overwrite' if overwrite else 'like'}")
    if resume and name is None:
        raise UserError("resume needs the name of a profile")
    settings = with_code_loaded(settings)
    chosen_device = device
    stored = store.existing(name) if resume and name is not None else None
    if stored:
        start = read(stored)
        start = start.resumed_with(change_settings(start.settings, settings))
    elif like is not None:
        start, stop = _repeat_of(like, settings, stop)
    else:
        stop.check(choose_settings(settings).board)  # Choosing a device takes seconds.
        start, chosen_device = new_run(settings, device)
        only_time_is_given = (
            stop == StopRule(seconds=stop.seconds) and settings.get("schedule") is None
        )
        if stop.seconds and only_time_is_given and not start.settings.tabulated:
            watch = with_schedule_fitted(watch, stop.seconds)
    # Whatever can be refused is refused before any file, even a lock, is made.
    stop.check(start.settings.board)
    start, _ = with_opponent(start)
    label = UNSAVED if name is None else store.place_for(name, resume or overwrite).stem
    run_logs = Logs(logs, label, start, run_id=start.run_id, resume=resume, overwrite=overwrite)
    with ExitStack() as stack:
        path = None
        if name is not None:
            path = stack.enter_context(store.claimed(name, resume or overwrite))
        if stored and read_summary(stored).counters != start.counters:
            raise UserError(f"{quoted(label)} has just been changed by another tttac: try again")
        stack.enter_context(run_logs)
        profile = stack.enter_context(ProfileWriter(path, overwrite)) if path else None
        session = Session(start, chosen_device, profile.write if profile else None)
        stack.callback(session.close)
        session.listeners = [*listeners, run_logs.write]
        if reason := why_the_cpu(device, start.settings):
            warn(reason)
        for note in ignored_choices(start.settings):
            warn(note)
        try:
            _train_and_replace(session, stop, watch, profile, run_logs, inform)
            interrupted = False
        except KeyboardInterrupt:
            if not return_if_interrupted or session.run.counters == start.counters:
                raise
            for phrase in _temporary_files_in_words(profile, run_logs):
                warn(phrase)
            session.listeners = []  # The logs have been closed.
            session.measure()
            interrupted = True
        return Trained(
            agent=Agent.of(label, session.checkpoint()),
            history=session.history.columns(),
            device=session.run.device,
            games=session.run.counters.games,
            updates=session.run.counters.updates,
            train_seconds=session.run.counters.seconds - start.counters.seconds,
            reached=session.moment.reached,
            interrupted=interrupted,
        )
