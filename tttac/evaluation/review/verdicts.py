"""What a review says: a judgement of each move, and the figures for the whole game."""

from typing import NamedTuple

import numpy as np

from tttac.game.arrays import NDArray
from tttac.game.board import Board
from tttac.support.notebook import as_html

MISTAKE = 0.35
"""A move is a mistake if it costs this much, on the scale of values from −1 to +1."""
NOISE = 0.05
"""A smaller difference between two estimated values means nothing."""
_GOOD_ENOUGH = 0.15  # the most that the answer to a puzzle may cost
_AS_GOOD_AS_LOST = -0.6


class MoveJudgement(NamedTuple):
    """One move. Values and outcomes are for its player. An outcome is None unless it is proved."""

    cell: int
    value: float
    got: int | None  # the outcome after this move: +1, 0 or −1
    best: int  # the best move that was found, which is this move if none is better
    best_value: float
    could_have: int | None  # the outcome after the best move
    mistake: bool
    line: list[int]  # the best play after this move, which punishes a mistake
    oversight: bool = False  # whether it misses a win in one move, or ignores a four

    @property
    def proved(self) -> bool:
        return self.got is not None

    @property
    def cost(self) -> float:
        return self.best_value - self.value

    @property
    def blunder(self) -> bool:
        """Whether it is an oversight, or a mistake that is proved to lose or to give up a win."""
        gives_up_a_win = self.got == 0 and self.could_have == 1
        return self.oversight or (self.mistake and (self.got == -1 or gives_up_a_win))

    @property
    def certain(self) -> bool:
        """Whether the judgement rests on a proof, for this move or for the best one."""
        return self.oversight or self.proved or self.could_have is not None


class Review(NamedTuple):
    verdicts: list[MoveJudgement]
    turning_point: int | None  # the index of the move that decided the game
    # These three are for X, in the position before each move.
    values: NDArray  # the review's own values, proved or not
    exact: NDArray  # the outcome of perfect play; NaN where it is not proved
    critic: NDArray  # the critic's values without search; NaN until the network has loaded
    progress: float  # from 0 to 1; it is 1 once nothing will change
    board: Board
    first_mover: str  # "X", unless the game began from a position with O to move
    start: NDArray | None = None  # the position before the first move, for a picture of the game

    def mover(self, ply: int) -> str:
        """Return the side that made the move with this index."""
        second_mover = "O" if self.first_mover == "X" else "X"
        return second_mover if ply % 2 else self.first_mover

    def mistakes(self, side: str) -> list[int]:
        """Return the indexes of the mistakes of "X" or "O"."""
        return [ply for ply in self._plies_of(side) if self.verdicts[ply].mistake]

    def evaluation(self, side: str = "X") -> NDArray:
        """Return the value for one side after 0, 1, 2, … moves, up to the end of the game."""
        if not self.verdicts:
            return np.zeros(1)
        last_value = self.verdicts[-1].value
        if self.mover(len(self.verdicts) - 1) == "O":
            last_value = -last_value
        for_x = np.append(self.values, last_value)
        return for_x if side.upper() == "X" else -for_x

    @property
    def accuracy(self) -> dict[str, float]:
        """For "x" and "o", the mean of max(0, 1 − cost) over that side's moves.

        An oversight scores 0. Other moves in positions that are proved lost do not count, because
        they cannot cost anything. A side without a move that counts has an accuracy of 1.
        """
        accuracy = {}
        for side in "xo":
            scores = []
            for ply in self._plies_of(side):
                verdict = self.verdicts[ply]
                if verdict.oversight:
                    scores.append(0.0)
                elif verdict.could_have != -1:
                    scores.append(max(0.0, 1 - verdict.cost))
            accuracy[side] = sum(scores) / len(scores) if scores else 1.0
        return accuracy

    def _plies_of(self, side: str) -> range:
        first_ply = 0 if side.upper() == self.first_mover else 1
        return range(first_ply, len(self.verdicts), 2)

    def __repr__(self) -> str:
        from tttac.evaluation.review.text import overview  # That module imports this one.

        return overview(self)

    def _repr_html_(self) -> str:
        return as_html(self)


def find_turning_point(verdicts: list[MoveJudgement]) -> int | None:
    """Return the loser's last mistake while there was still hope, or else their costliest move.

    If nobody has lost, return the costliest mistake.
    """
    last_first = [ply for ply in reversed(range(len(verdicts))) if verdicts[ply].cost > NOISE]
    final_value = verdicts[-1].value
    if abs(final_value) > -_AS_GOOD_AS_LOST:
        losers_last_ply = len(verdicts) - 2 if final_value > 0 else len(verdicts) - 1
        candidates = [ply for ply in last_first if ply % 2 == losers_last_ply % 2]
        for ply in candidates:
            if verdicts[ply].mistake and verdicts[ply].best_value > _AS_GOOD_AS_LOST:
                return ply
    else:
        candidates = [ply for ply in last_first if verdicts[ply].mistake]
    return max(candidates, key=lambda ply: verdicts[ply].cost, default=None)


def is_good_enough(attempt: MoveJudgement, mistake: MoveJudgement) -> bool:
    """Whether a move solves the puzzle of finding a better move than a mistake.

    `mistake` is from the review, and `attempt` is what `judge_move` says in the same position.
    """
    if attempt.cell == mistake.best:
        return True
    if attempt.cell == mistake.cell or attempt.mistake:
        return False
    tolerance = min(_GOOD_ENOUGH, mistake.cost / 2)
    return attempt.value >= mistake.best_value - tolerance
