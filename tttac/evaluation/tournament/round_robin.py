"""A round-robin tournament. An entry that fails does not affect the others."""

import os
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, suppress
from itertools import combinations

import numpy as np

from tttac.evaluation.agents import AgentLike, match_terms
from tttac.evaluation.match import match_between, play_match
from tttac.evaluation.tournament.contestant import NO_MEMORY, Contestant
from tttac.evaluation.tournament.entries import gather
from tttac.evaluation.tournament.entry_process import (
    EntryError,
    EntryFile,
    close_idle_processes,
    factory_for,
)
from tttac.evaluation.tournament.ratings import cross_table
from tttac.evaluation.tournament.results import Failure, Tournament, ranked
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC, Board
from tttac.game.tree import game_tree
from tttac.learning.settings import Spec
from tttac.support.errors import UserError, check_type
from tttac.support.progress import report, tracking_progress

TIMEOUT = Spec(float, "Seconds for a .py entry to answer 100 positions", span=(0.1, 86_400))
Progress = Callable[[float, str], object]
_MOST_AT_ONCE = 4  # Each process may use its whole limit of memory.


def tournament(
    entries: AgentLike | Iterable[AgentLike],
    board: str | Board | None = None,
    *,
    games: int = 200,
    opening: int | None = None,
    seed: int = 0,
    timeout: float = 10,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Tournament:
    """Play every entry against every other: exactly on up to 12 cells, or else in `games` games.

    An entry is an agent, or a folder of profile files; a .py file runs only if it is named itself.
    `board` is by default the one that most entries are for. `progress` gets the share done and a
    note. Once `cancelled()` is true, this raises `concurrent.futures.CancelledError`.
    """
    for name, function in (("progress", progress), ("cancelled", cancelled)):
        check_type(name, function, Callable | None, "a function")  # type: ignore[arg-type]
    chosen = None if board is None else Board.parse(board)
    match_terms(chosen or Board.parse("15x15"), games, opening, seed)  # Refuse bad values early.
    timeout = TIMEOUT.read("timeout", timeout)
    gathered, ignored = gather(entries)

    with ExitStack() as stack:
        code_files = [str(entry.agent) for entry in gathered if entry.is_code_file]
        factory = stack.enter_context(factory_for(code_files))
        contestants = []
        for entry in gathered:
            file = EntryFile(str(entry.agent), factory, timeout) if entry.is_code_file else None
            contestants.append(Contestant(entry, file))
            stack.callback(contestants[-1].close)

        round_robin = _RoundRobin(
            contestants, progress or (lambda _share, _note: None), cancelled or bool
        )
        round_robin.examine(contestants, chosen, 0.0)
        chosen = chosen or round_robin.most_common_board()
        terms = match_terms(chosen, games, opening, seed)
        on_other_boards = [each for each in contestants if each.has_loaded and each.board != chosen]
        round_robin.examine(on_other_boards, chosen, 0.25)
        round_robin.play_every_pair(chosen, *terms)
    return round_robin.result(chosen, ignored)


class _RoundRobin:
    """The stages of a tournament. An entry that fails in one takes no part in the next."""

    def __init__(
        self, contestants: list[Contestant], progress: Progress, cancelled: Callable[[], bool]
    ) -> None:
        # Sorted, so that the order in which the entries were named changes nothing.
        self._contestants = sorted(contestants, key=lambda each: each.name)
        self._progress = progress
        self._cancelled = cancelled
        self._row = {each: row for row, each in enumerate(self._contestants)}
        self._scores = np.full((len(contestants), len(contestants)), 0.5)
        self._margins = np.zeros_like(self._scores)

    def _remaining(self) -> list[Contestant]:
        return [each for each in self._contestants if each.error is None]

    def _step(self, start: float, size: float, note: str) -> AbstractContextManager[None]:
        return tracking_progress(
            lambda share: self._progress(start + size * share, note), self._cancelled
        )

    def examine(self, contestants: list[Contestant], board: Board | None, start: float) -> None:
        """Several files are examined at once, and a thread waits for the process of each."""
        stop = threading.Event()

        def examine_file(contestant: Contestant) -> None:
            with tracking_progress(cancelled=stop.is_set):
                contestant.examine(board)

        size = 0.25 / max(len(contestants), 1)
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE))
        try:
            futures = {
                each: threads.submit(examine_file, each) for each in contestants if each.file
            }
            for index, contestant in enumerate(contestants):
                with self._step(start + index * size, size, contestant.name):
                    report(0)
                    if contestant in futures:
                        while wait([futures[contestant]], 0.05).not_done:
                            report()
                        futures[contestant].result()
                    else:
                        contestant.examine(board)
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)

    def most_common_board(self) -> Board:
        """The board that most entries are for; on a tie, the smallest."""
        votes = Counter(each.declared_board for each in self._contestants if each.declared_board)

        def leader() -> Board:
            return min(votes, key=lambda board: (-votes[board], board.cells, str(board)))

        if not votes or leader() == CLASSIC:
            return CLASSIC
        # Code that names no board is for 3×3 if it works there and not on the leading board.
        leading = leader()
        for each in self._remaining():
            with self._step(0.25, 0, each.name):
                if each.is_code and not each.declared_board and not each.can_play(leading):
                    votes[CLASSIC] += 1
        return leader()

    def play_every_pair(self, board: Board, games: int, opening: int, seed: int) -> None:
        pairs = list(combinations(self._remaining(), 2))
        start = 0.5
        try:
            if board.listable:
                pairs = [
                    (first, second) for first, second in pairs if first.varies or second.varies
                ]
                size = 0.25 if pairs else 0.5
                with self._step(start, size, "every pair"):
                    self._compute_scores(board, opening)
                start += size
            for index, (first, second) in enumerate(pairs):
                if first.error is None and second.error is None:
                    size = (1 - start) / len(pairs)
                    with self._step(start + index * size, size, f"{first.name} v {second.name}"):
                        report(0)
                        self._play(first, second, games, opening, seed)
        except MemoryError:
            for each in self._remaining():
                each.table = None
                each.error = f"{NO_MEMORY} against the others"

    def _compute_scores(self, board: Board, opening: int) -> None:
        deterministic = [each for each in self._remaining() if not each.varies]
        tables = [each.table for each in deterministic if each.table is not None]
        rows = [self._row[each] for each in deterministic]
        if tables:
            self._scores[np.ix_(rows, rows)] = cross_table(game_tree(board), tables, opening)

    def _play(
        self, first: Contestant, second: Contestant, games: int, opening: int, seed: int
    ) -> None:
        others = [each for each in self._contestants if each not in (first, second)]
        close_idle_processes(each.file for each in others if each.file)
        # The seed depends on these two alone, so that no other entry can change their match.
        first, second = sorted((first, second), key=lambda each: each.entry.key)
        seed = zlib.crc32(ascii((seed, first.entry.key, second.entry.key)).encode())
        for offset, each in enumerate((first, second)):
            if each.file and each.board and each.varies:
                with suppress(UserError):  # The match will meet the same error.
                    each.file.seed(each.board, seed + offset)

        player = first.player()
        play = play_match if first.varies or second.varies else match_between
        try:
            match = play(player, second.player(), games, opening, seed)
        except (UserError, EntryError) as error:
            second_failed = isinstance(error, EntryError) and error.player is not player
            failed = second if second_failed else first
            failed.error = str(error)
            failed.strength = {}
            failed.close()
            return
        row = self._row[first]
        column = self._row[second]
        self._scores[row, column] = match.score
        self._scores[column, row] = 1 - match.score
        self._margins[row, column] = match.margin
        self._margins[column, row] = match.margin

    def result(self, board: Board, ignored: list[str]) -> Tournament:
        graded = self._remaining()
        rows = np.array([self._row[each] for each in graded], int)
        scores: NDArray = self._scores[np.ix_(rows, rows)]
        margins: NDArray = self._margins[np.ix_(rows, rows)]
        strengths = {each.name: each.strength for each in graded}
        standings = ranked([each.name for each in graded], scores, margins, strengths)

        failed = []
        unfinished = {}
        for each in self._contestants:
            if each.error is not None:
                failed.append(Failure(each.name, each.error))
                if each.strength and each.board == board:
                    unfinished[each.name] = each.strength
        unsteady = [each.name for each in graded if each.varies]
        return Tournament(board, *standings, failed, ignored, unsteady, unfinished)
