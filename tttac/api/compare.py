"""Racing settings against each other, with the seeds spread over the cores."""

import os
import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection

from tttac.analysis.comparison import Comparison, Trial
from tttac.api.agents import opponent_of
from tttac.api.session import Session
from tttac.api.training import StopRule, drive
from tttac.errors import DivergedError, UserError, quoted
from tttac.game.board import CLASSIC, Board
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.defaults import choose_settings
from tttac.learning.history import History
from tttac.learning.processes import Child, ready
from tttac.learning.settings import SEEDS, SPECS, Settings

MOST_ARMS = 8
_MEASUREMENTS = 25


def read_arm(text: str, board: Board) -> tuple[str, Settings]:
    """A label and settings from text such as `a2c steps=3 gamma=0.9`."""
    words = re.sub(r"\s*=\s*", "=", text).replace(",", " ").split()
    parts = [word.rpartition("=") for word in words]
    given = {name.lower() or "method": value for name, _, value in parts}
    if not words or len(given) < len(words) or given.keys() & {"seed", "board"}:
        raise UserError(
            f"arm {quoted(text)}: give one method, then settings other than seed or board"
        )
    settings = choose_settings(given | {"board": board})
    opponent_of(settings)
    changes = [f"{name}={value}" for name, value in given.items() if name != "method"]
    return " ".join([settings.method, *changes]), settings


def _one_trial(settings: Settings, stop: StopRule) -> History:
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


def _run_trials(pipe: Connection) -> None:
    while True:
        pipe.send(_one_trial(*pipe.recv()))


@dataclass(frozen=True)
class Race:
    """A checked plan for a comparison."""

    arms: dict[str, Settings]
    stop: StopRule
    seeds: range

    @classmethod
    def plan(
        cls,
        arms: Sequence[str],
        board: str | Board = CLASSIC,
        seeds: object = 5,
        first_seed: object = 0,
        games: object = None,
        seconds: object = None,
    ) -> "Race":
        board = Board.parse(board)
        if games is not None and seconds is not None:
            raise UserError("give a budget of games or of seconds, not both")
        if games is None and seconds is None:
            seconds = 0.5 if board.classic else 10
        if not 0 < len(arms) <= MOST_ARMS:
            raise UserError(f"give 1 to {MOST_ARMS} arms to compare, such as a2c and reinforce")
        read = dict(read_arm(arm, board) for arm in arms)
        if len(read) < len(arms):
            raise UserError("two arms are the same")
        first = SPECS["seed"].read("seed", first_seed)
        seed_range = range(first, first + SEEDS.read("seeds", seeds))
        return cls(read, StopRule.read(games, seconds, None), seed_range)

    def run(self) -> Generator[Comparison, None, None]:
        """The standings, at least five times a second. Closing the iterator cancels the race."""
        unit, budget = (
            "games" if self.stop.games else "seconds",
            self.stop.games or self.stop.seconds,
        )
        standings = Comparison(tuple(self.arms), unit, budget or 0, len(self.seeds))
        waiting = [(arm, seed) for seed in self.seeds for arm in self.arms]
        widest = max(s.workers if s.method == "a3c" else s.threads for s in self.arms.values())
        children: list[Child] = []
        busy: dict[Child, tuple[str, int]] = {}
        try:
            for index in range(min(len(waiting), max((os.cpu_count() or 1) // widest, 1), 8)):
                children.append(Child(f"comparison process {index + 1}", _run_trials))
            while waiting or busy:
                for child in children:
                    if waiting and child not in busy:
                        arm, seed = busy[child] = waiting.pop(0)
                        child.send((replace(self.arms[arm], seed=seed), self.stop))
                for child in ready(list(busy), 0.2):
                    trial = Trial(*busy.pop(child), child.receive())
                    standings = replace(standings, trials=(*standings.trials, trial))
                yield standings
        finally:
            for child in children:
                child.close()
