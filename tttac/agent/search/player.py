"""A player that thinks ahead: `hard+400`, `mine+1s`."""

import gc
import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tttac.agent.player import Player, Prediction, evenly
from tttac.agent.search.canonical import Canonical
from tttac.agent.search.puct import MOST_NODES, Search, SearchResult, step
from tttac.game.arrays import NDArray
from tttac.support.errors import UserError, quoted
from tttac.support.progress import report

MOST_POSITIONS, MOST_SECONDS = 10_000_000, 3600
_SUFFIX = re.compile(r"(.*\S)\s*\+\s*([0-9]*\.?[0-9]+)\s*(s|ms)?\s*", re.IGNORECASE | re.ASCII)
_REPORT_SECONDS = 0.1
_BRIEF_SECONDS = 5
_AS_GOOD = 0.85  # of the favourite's share: a sampling player varies among such moves


class Budget(NamedTuple):
    """How far to search for one move: whichever runs out first."""

    positions: int = MOST_POSITIONS
    seconds: float = math.inf

    @property
    def timed(self) -> bool:
        return self.seconds < math.inf

    def __str__(self) -> str:
        return f"{self.seconds:g}s" if self.timed else str(self.positions)


def split_budget(name: str) -> tuple[str, Budget | None]:
    """`hard+1s` as `hard` and its budget; a name without one comes back whole."""
    if not (match := _SUFFIX.fullmatch(name)):
        return name, None
    agent, amount, unit = match[1], float(match[2]), (match[3] or "").lower()
    seconds = amount / 1000 if unit == "ms" else amount
    if unit and 0 < seconds <= MOST_SECONDS:
        return agent, Budget(seconds=seconds)
    if not unit and amount.is_integer() and 1 <= amount <= MOST_POSITIONS:
        return agent, Budget(positions=int(amount))
    raise UserError(
        f"agent {quoted(name)}: search 1 to {MOST_POSITIONS:,} positions, as in +400, "
        f"or up to {MOST_SECONDS} seconds, as in +1s"
    )


def unsharpened(player: Player) -> Player:
    """The actor as it was trained, without a level's temperature and cutoff."""
    plain: dict[str, Any] = {"temperature": 1.0, "cutoff": 0.0}
    return replace(player, **{f.name: plain[f.name] for f in fields(player) if f.name in plain})


@dataclass(frozen=True, eq=False)
class SearchPlayer(Player):
    """Its policy is the search's share for each move, and its value the search's."""

    base: Player
    budget: Budget

    @classmethod
    def over(cls, base: Player, budget: Budget) -> "SearchPlayer":
        if isinstance(base, SearchPlayer):
            raise UserError("this agent already searches: give one budget, as in hard+400")
        if not base.has_critic:
            raise UserError("only an agent with a critic can search")
        return cls(base.board, base, budget, samples=base.samples, gamma=base.gamma)

    @property
    def has_critic(self) -> bool:
        return True

    @property
    def symmetric(self) -> bool:
        """A timed search is not: it keeps its tree instead, which turning would lose."""
        return self.base.symmetric and not self.budget.timed

    @property
    def size_independent(self) -> bool:
        return self.base.size_independent

    @cached_property
    def guide(self) -> Player:
        """The actor and critic that the search consults, loaded and ready."""
        guide = unsharpened(self.base)
        if guide.board != self.board:
            guide = replace(guide, board=self.board)
        guide.predict(np.zeros((self.board.cells, 1), np.int8))
        return guide

    @cached_property
    def _kept(self) -> list[Search]:
        return []

    def choices_by(self, policy: NDArray) -> NDArray:
        return evenly(policy >= (_AS_GOOD if self.samples else 1) * policy.max(0))

    def choose(self, thought: SearchResult, generator: np.random.Generator) -> int:
        """The move that it plays after a search."""
        return int(generator.choice(np.flatnonzero(self.choices_by(thought.shares))))

    def search(
        self,
        position: NDArray,
        stop: Callable[[], bool] = bool,
        progress: Callable[[SearchResult, float], object] | None = None,
        budget: Budget | None = None,
    ) -> SearchResult:
        """Search one position, and return what is known when the budget ends or `stop` says so.

        `progress` gets the thought so far and the share of the budget spent, ten times a second.
        """
        budget, turned = budget or self.budget, Canonical(position, self.board, self.symmetric)
        # A search in positions starts afresh, so that it repeats whatever was asked before.
        search = self._kept.pop() if self._kept else Search(self.board)

        def tell(spent: float) -> None:
            if progress:
                progress(turned.back(search.thought()), spent)

        with _unswept() if budget.seconds < _BRIEF_SECONDS else nullcontext():
            self.grow(search, turned.standard, budget, stop, tell)
            thought = turned.back(search.thought())
        if self.budget.timed:
            self._kept[:] = [search]
        return thought

    def grow(
        self,
        search: Search,
        position: NDArray,
        budget: Budget,
        stop: Callable[[], bool] = bool,
        progress: Callable[[float], object] = bool,
    ) -> None:
        """Spend a budget on a position, in a tree that the caller keeps."""
        guide = self.guide
        began = reported = clock = time.perf_counter()
        search.start(position)
        while True:
            step(guide, [search], budget.positions)
            report()
            before, clock = clock, time.perf_counter()
            late = clock + (clock - before) > began + budget.seconds
            if late or _finished(search, budget) or stop():
                return
            if clock > reported + _REPORT_SECONDS:
                spent = max(search.positions / budget.positions, (clock - began) / budget.seconds)
                progress(spent)
                reported = clock

    def _side_by_side(self, positions: list[NDArray]) -> Iterator[SearchResult]:
        """Searches in positions share their calls of the network, as many as memory allows."""
        size = max(MOST_NODES // self.budget.positions, 1)
        for at in range(0, len(positions), size):
            running = searches = [Search(self.board) for _ in positions[at : at + size]]
            for search, position in zip(searches, positions[at:], strict=False):
                search.start(position)
            while running:
                step(self.guide, running, self.budget.positions)
                report()
                running = [search for search in running if not _finished(search, self.budget)]
            yield from (search.thought() for search in searches)

    def _predict(self, positions: NDArray) -> Prediction:
        turned = [Canonical(position, self.board, self.symmetric) for position in positions.T]
        distinct = {each.standard.tobytes(): each.standard for each in turned}
        todo = list(distinct.values())
        answers = map(self.search, todo) if self.budget.timed else self._side_by_side(todo)
        known = dict(zip(distinct, answers, strict=True))
        thoughts = [each.back(known[each.standard.tobytes()]) for each in turned]
        shares = np.stack([thought.shares for thought in thoughts], 1)
        return Prediction(shares, np.array([thought.value for thought in thoughts]))


@contextmanager
def _unswept() -> Iterator[None]:
    """A garbage collection over all of torch takes over 0.1 s, which would make a move late."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _finished(search: Search, budget: Budget) -> bool:
    """With a clock running, a forced move is made at once."""
    return (
        search.settled or search.positions >= budget.positions or (budget.timed and search.forced)
    )
