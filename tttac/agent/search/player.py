"""A player that searches before it moves, such as `hard+400` or `mine+1s`."""

import gc
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player, Prediction, evenly
from tttac.agent.search.canonical import Canonical
from tttac.agent.search.puct import MAX_NODES, Search, SearchResult, TranspositionTable, step
from tttac.game.arrays import NDArray
from tttac.support.errors import UserError, quoted
from tttac.support.progress import report

MAX_POSITIONS = 10_000_000
MAX_SECONDS = 3600
_NAME_WITH_BUDGET = re.compile(
    r"(.*\S)\s*\+\s*([0-9]*\.?[0-9]+)\s*(s|ms)?\s*", re.IGNORECASE | re.ASCII
)
_REPORT_SECONDS = 0.1
_SHORT_SEARCH_SECONDS = 5
_NEAR_BEST = 0.85  # A player that samples chooses among the moves with this part of the top share.


class Budget(NamedTuple):
    """How much to search for one move. The search ends when either limit is reached."""

    positions: int = MAX_POSITIONS  # the number of simulations
    seconds: float = math.inf

    @property
    def timed(self) -> bool:
        return self.seconds < math.inf

    def __str__(self) -> str:
        return f"{self.seconds:g}s" if self.timed else str(self.positions)


def split_budget(name: str) -> tuple[str, Budget | None]:
    """Split a name such as `hard+1s` into `hard` and its budget, which is None without a +."""
    match = _NAME_WITH_BUDGET.fullmatch(name)
    if not match:
        return name, None
    agent = match[1]
    amount = float(match[2])
    unit = (match[3] or "").lower()
    seconds = amount / 1000 if unit == "ms" else amount
    if unit and 0 < seconds <= MAX_SECONDS:
        return agent, Budget(seconds=seconds)
    if not unit and amount.is_integer() and 1 <= amount <= MAX_POSITIONS:
        return agent, Budget(positions=int(amount))
    raise UserError(
        f"agent {quoted(name)}: search 1 to {MAX_POSITIONS:,} positions, as in +400, "
        f"or up to {MAX_SECONDS} seconds, as in +1s"
    )


@dataclass(frozen=True, eq=False)
class SearchPlayer(Player):
    """Its policy is each move's share of the search, and its value is the value of the root."""

    base: Player
    budget: Budget
    _kept_tables: list[TranspositionTable] = field(default_factory=list, init=False, repr=False)
    """A timed search leaves its table here for the next move. A running search takes it out."""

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
        # A timed search keeps its table. That would be useless if the next position were rotated.
        return self.base.symmetric and not self.budget.timed

    @property
    def size_independent(self) -> bool:
        return self.base.size_independent

    @cached_property
    def evaluator(self) -> Player:
        """The actor and the critic that evaluate the leaves."""
        evaluator = self.base.as_trained()
        if evaluator.board != self.board:
            evaluator = replace(evaluator, board=self.board)
        # The first forward pass imports torch, which must not count against a time budget.
        evaluator.predict(np.zeros((self.board.cells, 1), np.int8))
        return evaluator

    def choices_by(self, policy: NDArray) -> NDArray:
        threshold = _NEAR_BEST if self.samples else 1
        return evenly(policy >= threshold * policy.max(0))

    def choose(self, result: SearchResult, generator: np.random.Generator) -> int:
        """Return the move that it plays after a search."""
        return int(generator.choice(np.flatnonzero(self.choices_by(result.shares))))

    def search(
        self,
        position: NDArray,
        stop: Callable[[], bool] = lambda: False,
        progress: Callable[[SearchResult, float], object] | None = None,
        budget: Budget | None = None,
    ) -> SearchResult:
        """Search one position until the budget is spent, or until `stop` returns True.

        Ten times a second, `progress` gets the result so far and the share of the budget spent.
        """
        budget = budget or self.budget
        canonical = Canonical(position, self.board, self.symmetric)
        table = self._kept_tables.pop() if self._kept_tables else {}
        is_short = budget.seconds < _SHORT_SEARCH_SECONDS
        with _without_garbage_collection() if is_short else nullcontext():
            self.evaluator  # noqa: B018 (This loads the network before the clock starts.)
            began = time.perf_counter()
            search = Search(self.board, canonical.position, table)
            search.drop_unreachable_nodes()
            reported = began
            for spent in self.simulate([search], budget, began):
                if stop():
                    break
                if progress and time.perf_counter() > reported + _REPORT_SECONDS:
                    progress(canonical.to_original(search.result()), spent)
                    reported = time.perf_counter()
            result = canonical.to_original(search.result())
        # A budget in positions keeps nothing, so that its answer never depends on earlier moves.
        if self.budget.timed:
            self._kept_tables[:] = [table]
        return result

    def simulate(
        self, searches: Sequence[Search], budget: Budget, began: float | None = None
    ) -> Iterator[float]:
        """Spend a budget on each of several searches, which share their forward passes.

        Between the forward passes, this yields the share of the budget that is spent.
        """
        evaluator = self.evaluator
        now = time.perf_counter()
        if began is None:
            began = now
        seconds = budget.seconds * len(searches)
        while searches:
            step_began = now
            step(evaluator, searches, budget.positions)
            report()
            now = time.perf_counter()
            searches = [search for search in searches if not _is_finished(search, budget)]
            next_step_ends = now + (now - step_began)
            if not searches or next_step_ends > began + seconds:
                return
            simulations = min(search.simulations for search in searches)
            yield max(simulations / budget.positions, (now - began) / seconds)

    def _search_all(self, positions: list[NDArray]) -> list[SearchResult]:
        """Search each position in a table of its own, as many at once as the memory allows."""
        if self.budget.timed:
            return [self.search(position) for position in positions]
        results = []
        group_size = max(MAX_NODES // self.budget.positions, 1)
        for start in range(0, len(positions), group_size):
            group = positions[start : start + group_size]
            searches = [Search(self.board, position, {}) for position in group]
            for _ in self.simulate(searches, self.budget):
                pass
            results += [search.result() for search in searches]
        return results

    def _predict(self, positions: NDArray) -> Prediction:
        forms = [Canonical(position, self.board, self.symmetric) for position in positions.T]
        distinct = {form.key: form.position for form in forms}
        by_key = dict(zip(distinct, self._search_all(list(distinct.values())), strict=True))
        results = [form.to_original(by_key[form.key]) for form in forms]
        shares = np.stack([result.shares for result in results], 1)
        return Prediction(shares, np.array([result.value for result in results]))


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """With torch loaded, a full collection takes over 0.1 s. That would make a move late."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _is_finished(search: Search, budget: Budget) -> bool:
    if budget.timed and search.is_forced:
        return True
    return search.is_solved or search.simulations >= budget.positions
