"""Looking back over a game: by proof where there is one, and by search where there is none."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.agent.search.player import Budget, SearchPlayer
from tttac.agent.search.puct import Search
from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.game.record import Record
from tttac.game.rules import rules_of, x_to_move
from tttac.game.solvers.proof import Prover

OUTCOMES = {1: "win", 0: "draw", -1: "loss"}
MISTAKE = 0.35
"""Without a proof, a move is a mistake if it costs this much on the scale from −1 to +1."""
_SLIP = 0.05  # less is noise, even in a game that was lost without any mistake
_AS_GOOD_AS_LOST = -0.6
_MOST_SOLVED_CELLS = 16  # free ones
_GLANCE, _USUAL = Budget(16), Budget(400)
_DEEPER, _SECOND_LOOKS = 6, 5  # the likeliest turning points get so many times the search
_REPORT_SECONDS = 0.2
_BY_THE_RULES = 0.01  # the progress before the network loads, which is always reported


class MoveJudgement(NamedTuple):
    """One move. Values and outcomes are for its player; an outcome is None unless it is proved."""

    cell: int
    value: float
    got: int | None
    best: int  # the move itself, if none is better
    best_value: float
    could_have: int | None
    mistake: bool
    line: list[int]  # the best play after it, which punishes a mistake

    @property
    def proved(self) -> bool:
        return self.got is not None

    @property
    def cost(self) -> float:
        return self.best_value - self.value

    @property
    def blunder(self) -> bool:
        """Whether it is proved to have changed the outcome."""
        return self.mistake and self.proved and self.could_have is not None


class Review(NamedTuple):
    verdicts: list[MoveJudgement]
    turning_point: int | None  # the index of the move that decided the game
    # Before each move, and for X:
    values: NDArray  # the review's own, proved or not
    exact: NDArray  # the outcome of perfect play; NaN where unproved
    critic: NDArray  # the bare critic's; NaN until the network has loaded
    progress: float  # 1 once nothing will change


class _Finding(NamedTuple):
    """What is known of a position, for the side to move."""

    value: float
    outcome: int | None
    line: list[int]


def _solve(prover: Prover, record: Record, cancelled: Callable[[], bool]) -> _Finding | None:
    """Plays a record out perfectly."""
    outcomes = []
    while not record.over:
        proofs, best = prover.solve(record.position, cancelled=cancelled)
        if best is None:
            return None
        outcomes.append(best.outcome)
        record.play(min(cell for cell, proof in proofs.items() if proof == best))
    return _Finding(outcomes[0], outcomes[0], record.moves)


def _verdict(cell: int, before: _Finding | None, after: _Finding | None) -> MoveJudgement:
    if after is None:  # the rules alone have no opinion
        return MoveJudgement(cell, 0.0, None, cell, 0.0, None, False, [])
    value, got = 0.0 - after.value, None if after.outcome is None else -after.outcome
    could_have = 1 if got == 1 else None if before is None else before.outcome
    if before is None or before.line[0] == cell or before.value <= value:
        if could_have is not None:  # as good as a proved best move: say, any move once lost
            same = before is not None and (could_have == -1 or before.line[0] == cell)
            value, got = (could_have, could_have) if same else (min(value, could_have), got)
        best_value = value if could_have is None else could_have
        return MoveJudgement(
            cell, float(value), got, cell, float(best_value), could_have, False, after.line
        )
    mistake = before.value - value >= MISTAKE
    return MoveJudgement(
        cell, value, got, before.line[0], float(before.value), could_have, mistake, after.line
    )


def _turning_point(verdicts: list[MoveJudgement], end: float) -> int | None:
    """The loser's last mistake while there was hope, or else their costliest move.

    If nobody has lost, the costliest mistake. `end` is the last move's value.
    """
    plies = range(len(verdicts))
    if abs(end) > -_AS_GOOD_AS_LOST:
        suspects = [ply for ply in plies[::-1][end > 0 :: 2] if verdicts[ply].cost > _SLIP]
        for ply in suspects:
            if verdicts[ply].mistake and verdicts[ply].best_value > _AS_GOOD_AS_LOST:
                return ply
    else:
        suspects = [ply for ply in reversed(plies) if verdicts[ply].mistake]
    return max(suspects, key=lambda ply: verdicts[ply].cost, default=None)


class _Reviewer:
    """Works from the last move back, in one tree, so that what is proved late is known early."""

    def __init__(self, board: Board, positions: Sequence[NDArray], moves: Sequence[int]) -> None:
        self.board, self.moves = board, list(moves)
        last, won, over = rules_of(board).play(
            positions[len(moves) - 1][:, None], np.array(moves[-1:])
        )
        self.positions = [*positions[: len(moves)], last[:, 0]]
        self.findings: list[_Finding | None] = [None] * len(self.positions)
        if over[0]:
            self.findings[-1] = _Finding(-int(won[0]), -int(won[0]), [])
        self.critic = np.full(len(moves), np.nan)
        self.search = Search(board, forward=False)

    def unproved(self) -> list[int]:
        plies = reversed(range(len(self.findings)))
        return [
            ply for ply in plies if (found := self.findings[ply]) is None or found.outcome is None
        ]

    def work(self, player: SearchPlayer, cancelled: Callable[[], bool]) -> Iterator[float]:
        """Improves the findings, and yields its progress after each step."""
        prover = Prover(self.board)
        for ply in self.unproved():
            if np.count_nonzero(self.positions[ply] == 0) <= _MOST_SOLVED_CELLS:
                self.findings[ply] = _solve(
                    prover, Record(self.board, self.positions[ply]), cancelled
                )
                yield 0.0
                continue
            self.search.start(self.positions[ply])
            if self.search.settled:
                self._note(ply)
        yield _BY_THE_RULES
        self.critic = player.guide.predict(np.stack(self.positions[:-1], 1)).value
        for budget, begins, share in (_GLANCE, 0.02, 0.03), (player.budget, 0.05, 0.55):
            plies = self.unproved()
            for done, ply in enumerate(plies, 1):
                self._look(player, ply, budget, cancelled)
                yield begins + share * done / len(plies)
        deeper = Budget(player.budget.positions * _DEEPER, player.budget.seconds * _DEEPER)
        examined: set[int] = set()
        while len(examined) < _SECOND_LOOKS and (suspects := self._suspects(examined)):
            examined.add(suspects[0])
            for ply in suspects[0] + 1, suspects[0]:
                if ply in self.unproved():
                    self._look(player, ply, deeper, cancelled)
            for ply in reversed(range(suspects[0])):  # earlier findings may have relied on these
                if (
                    ply not in self.unproved()
                    or self._look(player, ply, player.budget, cancelled) < _SLIP
                ):
                    break
                yield 0.6 + 0.39 * (len(examined) - 1) / _SECOND_LOOKS
            yield 0.6 + 0.39 * len(examined) / _SECOND_LOOKS

    def _look(
        self, player: SearchPlayer, ply: int, budget: Budget, cancelled: Callable[[], bool]
    ) -> float:
        """Searches a position further, and returns how far its value moved."""
        before = self.findings[ply]
        player.grow(self.search, self.positions[ply], budget, cancelled)
        return abs(self._note(ply) - (before.value if before else 0.0))

    def _note(self, ply: int) -> float:
        thought = self.search.thought()
        self.findings[ply] = _Finding(thought.value, thought.outcome, thought.line)
        return thought.value

    def _suspects(self, examined: set[int]) -> list[int]:
        """The turning point, and then the other mistakes by their cost."""
        verdicts, turning_point, *_ = self.review(0.0)
        mistakes = [ply for ply, v in enumerate(verdicts) if v.mistake and ply not in examined]
        return sorted(mistakes, key=lambda ply: (ply != turning_point, -verdicts[ply].cost))

    def review(self, progress: float) -> Review:
        verdicts: list[MoveJudgement] = []
        after = self.findings[-1]
        for cell, before in zip(self.moves[::-1], self.findings[-2::-1], strict=True):
            verdicts.insert(0, verdict := _verdict(cell, before, after))
            if verdict.best == cell and after and (before or verdict.got == 1):
                before = _Finding(verdict.best_value, verdict.could_have, [cell, *after.line])
            after = before
        turning_point = _turning_point(verdicts, verdicts[-1].value)
        if turning_point is not None:
            verdicts[turning_point] = verdicts[turning_point]._replace(mistake=True)
        for_x = np.where(x_to_move(np.stack(self.positions[:-1], 1)), 1, -1)
        values = np.array([verdict.best_value for verdict in verdicts])
        exact = np.array([verdict.could_have for verdict in verdicts], float)
        return Review(
            verdicts, turning_point, for_x * values, for_x * exact, for_x * self.critic, progress
        )


def review(
    player: Player,
    positions: Sequence[NDArray],
    moves: Sequence[int],
    cancelled: Callable[[], bool] = bool,
    progress: Callable[[Review], object] | None = None,
) -> Review:
    """A verdict on each move. A player that searches sets the budget for each position.

    `progress` gets whole reviews that sharpen with time; the first needs no network.
    """
    if not moves:
        return Review([], None, np.zeros(0), np.zeros(0), np.zeros(0), 1.0)
    if not isinstance(player, SearchPlayer):
        player = SearchPlayer(player.board, player, _USUAL)
    reviewer, reported = _Reviewer(player.board, positions, moves), time.monotonic()
    for done in reviewer.work(player, cancelled):
        if cancelled():
            return reviewer.review(done)
        if progress and (done == _BY_THE_RULES or time.monotonic() > reported + _REPORT_SECONDS):
            progress(reviewer.review(done))
            reported = time.monotonic()
    return reviewer.review(1.0)
