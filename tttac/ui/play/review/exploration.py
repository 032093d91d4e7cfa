"""Where the user is in a review."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tttac.evaluation.review.verdicts import MoveJudgement, Review
from tttac.ui.play.live_game import LiveGame


@dataclass(frozen=True)
class Puzzle:
    """One mistake, for which the user must find a better move."""

    plies: tuple[int, ...]  # the indexes of all the mistakes that are set as puzzles
    number: int = 0  # an index into `plies`
    rejected: tuple[int, ...] = ()  # the cells that were tried and are not good enough
    answer_shown: bool = False
    solved: bool = False
    score: int = 0  # how many of the puzzles so far were solved without seeing the answer

    @property
    def ply(self) -> int:
        return self.plies[self.number]

    @property
    def is_last(self) -> bool:
        return self.number == len(self.plies) - 1


@dataclass(frozen=True, eq=False)
class Exploration:
    review: Review | None = None
    """None until the first verdicts have arrived."""
    variation: LiveGame | None = None
    """A copy of the game with other moves. The game waits at the ply where the two part."""
    judgements: Mapping[tuple[int, ...], MoveJudgement] = field(default_factory=dict)
    """For each move of any variation so far. The key is all the moves up to and including it."""
    puzzle: Puzzle | None = None
