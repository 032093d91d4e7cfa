"""Judging the moves of a game: by proof where there is one, and by search where there is none."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.agent.search.player import Budget, SearchPlayer
from tttac.agent.search.puct import MAX_NODES, Search, TranspositionTable
from tttac.evaluation.review.verdicts import MISTAKE, NOISE, find_turning_point
from tttac.evaluation.review.verdicts import MoveJudgement as MoveJudgement
from tttac.evaluation.review.verdicts import Review as Review
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.lines import lines_of
from tttac.game.record import Record, mover
from tttac.game.rules import rules_of, x_to_move
from tttac.game.solvers.proof import Prover
from tttac.support.errors import UserError

OUTCOMES = {1: "win", 0: "draw", -1: "loss"}
_MAX_FREE_CELLS_TO_SOLVE = 16
_DEFAULT_BUDGET = Budget(64)  # for every position
_DEEPER_SEARCHES = ((16, 3), (8, 5), (4, 10), (2, 12))
"""Each round takes this many of the costliest moves, and searches this multiple of the budget."""
_POSITIONS_AT_ONCE = 12
_REPORT_SECONDS = 0.2
_PROGRESS_WITHOUT_NETWORK = 0.01  # This stage is always reported.


class _Evaluation(NamedTuple):
    """What is known of a position, for the side to move."""

    value: float
    outcome: int | None  # None unless it is proved
    line: list[int]


def review(
    player: Player,
    positions: Sequence[NDArray],
    moves: Sequence[int],
    cancelled: Callable[[], bool] = lambda: False,
    progress: Callable[[Review], object] | None = None,
) -> Review:
    """Judge each move. `positions[i]` is the position before `moves[i]`.

    If the player searches, its budget is spent on each position. `progress` gets whole reviews,
    which improve with time. The first of them needs no network.
    """
    if not moves:
        empty = np.zeros(0)
        return Review([], None, empty, empty, empty, 1.0, player.board, "X")
    reviewer = _Reviewer(player, positions, moves, cancelled)
    reported = time.monotonic()
    for done in reviewer.work():
        if cancelled():
            return reviewer.review(done)
        is_due = time.monotonic() > reported + _REPORT_SECONDS
        if progress and (is_due or done == _PROGRESS_WITHOUT_NETWORK):
            progress(reviewer.review(done))
            reported = time.monotonic()
    return reviewer.review(1.0)


def judge_move(
    player: Player, position: NDArray, cell: int, cancelled: Callable[[], bool] = lambda: False
) -> MoveJudgement:
    """Judge any move in any unfinished position, as deeply as a review judges a turning point."""
    if not 0 <= cell < player.board.cells:
        raise UserError(f"there is no cell {cell} on {player.board}")
    Record(player.board, position).play(cell)  # This refuses a taken cell and a finished game.
    reviewer = _Reviewer(player, [position], [cell], cancelled)
    for _ in reviewer.work():
        if cancelled():
            break
    return reviewer.verdicts()[0]


class _Reviewer:
    """Evaluates every position of a game. All of its searches share one transposition table."""

    def __init__(
        self,
        player: Player,
        positions: Sequence[NDArray],
        moves: Sequence[int],
        cancelled: Callable[[], bool],
    ) -> None:
        if not isinstance(player, SearchPlayer):
            player = SearchPlayer(player.board, player, _DEFAULT_BUDGET)
        self.player = player
        self.board = player.board
        self.moves = list(moves)
        self.cancelled = cancelled
        self.table: TranspositionTable = {}

        self.before_moves = np.stack(positions[: len(moves)], 1)  # (cells, moves)
        self.oversights = _oversights(self.board, self.before_moves, self.moves)
        self.critic = np.full(len(moves), np.nan)
        last, won, over = rules_of(self.board).play(self.before_moves[:, -1:], np.array(moves[-1:]))
        self.positions = [*positions[: len(moves)], last[:, 0]]
        self.evaluations: list[_Evaluation | None] = [None] * len(self.positions)
        if over[0]:
            outcome = -1 if won[0] else 0
            self.evaluations[-1] = _Evaluation(outcome, outcome, [])

    def work(self) -> Iterator[float]:
        """Improve the evaluations, and yield the progress after each step."""
        every_ply = range(len(self.positions))
        prover = Prover(self.board)
        for ply in self._unproved(every_ply):
            position = self.positions[ply]
            if np.count_nonzero(position == 0) <= _MAX_FREE_CELLS_TO_SOLVE:
                self.evaluations[ply] = _solve(prover, Record(self.board, position), self.cancelled)
                yield 0.0
            elif (search := Search(self.board, position, self.table)).is_solved:
                self._store(ply, search)
        yield _PROGRESS_WITHOUT_NETWORK

        self.critic = self.player.evaluator.predict(self.before_moves).value
        for done in self._search(every_ply, multiple=1):
            yield 0.02 + 0.38 * done
        for finished_rounds, (count, multiple) in enumerate(_DEEPER_SEARCHES):
            plies = self._costliest_moves()[:count]
            for done in self._search([*plies, *(ply + 1 for ply in plies)], multiple):
                yield 0.4 + 0.59 * (finished_rounds + done) / len(_DEEPER_SEARCHES)

    def _unproved(self, plies: Sequence[int]) -> list[int]:
        """Return the last position first, because a late proof helps the earlier searches."""
        unproved = []
        for ply in sorted(set(plies), reverse=True):
            evaluation = self.evaluations[ply]
            if evaluation is None or evaluation.outcome is None:
                unproved.append(ply)
        return unproved

    def _search(self, plies: Sequence[int], multiple: int) -> Iterator[float]:
        """Search these positions in groups that share forward passes. Yield the share done."""
        plies = self._unproved(plies)
        simulations, seconds = self.player.budget
        budget = Budget(simulations * multiple, seconds * multiple)
        # The nodes of one group must fit in the table.
        group_size = min(_POSITIONS_AT_ONCE, max(MAX_NODES // 2 // budget.positions, 1))
        for start in range(0, len(plies), group_size):
            group = plies[start : start + group_size]
            searches = [Search(self.board, self.positions[ply], self.table) for ply in group]
            for spent in self.player.simulate(searches, budget):
                yield (start + spent * len(group)) / len(plies)
            for ply, search in zip(group, searches, strict=True):
                self._store(ply, search)
        # A new `Search` backs up its root's children, so this carries the results to earlier moves.
        for ply in self._unproved(range(len(self.positions))):
            self._store(ply, Search(self.board, self.positions[ply], self.table))
        yield 1.0

    def _store(self, ply: int, search: Search) -> None:
        if search.has_result:
            result = search.result()
            self.evaluations[ply] = _Evaluation(result.value, result.outcome, result.line)

    def _costliest_moves(self) -> list[int]:
        """Return the turning point, and then the other moves whose cost may still change."""
        verdicts = self.verdicts()
        turning_point = find_turning_point(verdicts)
        plies = [
            ply
            for ply in range(len(verdicts))
            if self._unproved([ply, ply + 1]) and (verdicts[ply].cost > NOISE or len(verdicts) == 1)
        ]
        return sorted(plies, key=lambda ply: (ply != turning_point, -verdicts[ply].cost))

    def verdicts(self) -> list[MoveJudgement]:
        verdicts = []
        after = self.evaluations[-1]
        for ply in reversed(range(len(self.moves))):
            cell = self.moves[ply]
            before = self.evaluations[ply]
            verdict = _judge(cell, before, after)
            if self.oversights[ply] and before:
                best = before.line[0]
                verdict = verdict._replace(best=best, mistake=True, oversight=True)
            verdicts.append(verdict)
            # If the move was the best one, its value is also the value of the position before it.
            if verdict.best == cell and after and (before or verdict.got == 1):
                before = _Evaluation(verdict.best_value, verdict.could_have, [cell, *after.line])
            after = before
        return verdicts[::-1]

    def review(self, progress: float) -> Review:
        verdicts = self.verdicts()
        turning_point = find_turning_point(verdicts)
        if turning_point is not None:
            verdicts[turning_point] = verdicts[turning_point]._replace(mistake=True)
        sign = np.where(x_to_move(self.before_moves), 1, -1)
        values = sign * np.array([verdict.best_value for verdict in verdicts])
        exact = sign * np.array([verdict.could_have for verdict in verdicts], float)
        critic = sign * self.critic
        start = self.positions[0]
        return Review(
            verdicts,
            turning_point,
            values,
            exact,
            critic,
            progress,
            self.board,
            mover(start),
            start,
        )


def _oversights(board: Board, positions: NDArray, moves: list[int]) -> list[bool]:
    """For each move, whether it misses a win in one, or ignores a four that it could block."""
    wins, blocks = lines_of(board).winning_moves(positions)
    oversights = []
    for ply, cell in enumerate(moves):
        if wins[:, ply].any():
            oversights.append(not wins[cell, ply])
        else:
            oversights.append(bool(blocks[:, ply].sum() == 1) and not blocks[cell, ply])
    return oversights


def _solve(prover: Prover, record: Record, cancelled: Callable[[], bool]) -> _Evaluation | None:
    """Play a record to its end with perfect moves. Return None if that is cancelled."""
    outcomes = []
    while not record.over:
        proofs, best = prover.solve(record.position, cancelled=cancelled)
        if best is None:
            return None
        outcomes.append(best.outcome)
        record.play(min(cell for cell, proof in proofs.items() if proof == best))
    return _Evaluation(outcomes[0], outcomes[0], record.moves)


def _judge(cell: int, before: _Evaluation | None, after: _Evaluation | None) -> MoveJudgement:
    """Compare the evaluations of the positions before and after a move."""
    if after is None:  # The rules prove nothing, and the search has not reached this move yet.
        return MoveJudgement(cell, 0.0, None, cell, 0.0, None, False, [])
    value = 0.0 - after.value  # A plain minus sign would turn 0.0 into −0.0.
    got = None if after.outcome is None else -after.outcome
    could_have = before.outcome if before else None
    if got == 1:
        could_have = 1

    if before and before.line[0] != cell and before.value > value:
        best = before.line[0]
        best_value = float(before.value)
        mistake = best_value - value >= MISTAKE
        return MoveJudgement(cell, value, got, best, best_value, could_have, mistake, after.line)

    # No better move is known.
    if could_have is None:
        return MoveJudgement(cell, value, got, cell, value, None, False, after.line)
    if before and (could_have == -1 or before.line[0] == cell):
        got = could_have  # The proof for the position covers this move too.
    value = float(could_have if got == could_have else min(value, could_have))
    return MoveJudgement(cell, value, got, cell, float(could_have), could_have, False, after.line)
