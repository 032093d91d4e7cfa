"""Everything that the Play tab shows at one moment."""

from dataclasses import dataclass

from tttac.evaluation.review.verdicts import MoveJudgement, Review
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.predictions import ExactValues, PositionPrediction, SearchProgress
from tttac.ui.play.review.exploration import Exploration, Puzzle

OVERLAYS = ("policy", "value", "advantage", "perfect", "search")


@dataclass(frozen=True, eq=False)
class PlayState:
    game: LiveGame
    # The user's choices, which last from one game to the next:
    hints: bool = True
    details: bool = False
    overlay: str = OVERLAYS[0]
    sampling: bool = False
    # This game:
    cursor: int | None = None
    message: str = ""
    exploration: Exploration | None = None
    """None unless the game's review is open."""
    showing_refutation: bool = False
    """Whether a mistake shows the better move and the line that punishes it, not the heatmap."""
    # What is known about the current position so far:
    prediction: PositionPrediction | None = None
    exact: ExactValues | None = None
    search: SearchProgress | None = None
    error: str = ""
    thinking: bool = False

    @property
    def shown(self) -> LiveGame:
        """The moves that are on the board: those of a variation, or else those of the game."""
        if self.exploration and self.exploration.variation:
            return self.exploration.variation
        return self.game

    @property
    def is_at_end_of_game(self) -> bool:
        return self.shown is self.game and self.game.at_end

    @property
    def review(self) -> Review | None:
        return self.exploration.review if self.exploration else None

    @property
    def puzzle(self) -> Puzzle | None:
        return self.exploration.puzzle if self.exploration else None

    @property
    def point_of_view(self) -> str:
        """The side for which a review gives its values."""
        return self.game.user_side or "X"

    @property
    def own_mistakes(self) -> list[int]:
        """The indexes of the user's mistakes. If they played neither side or both, all count."""
        if self.review is None:
            return []
        sides = self.game.user_side or "XO"
        return sorted(ply for side in sides for ply in self.review.mistakes(side))

    @property
    def judgements(self) -> list[MoveJudgement | None]:
        """The judgement of each move of `shown`, or None where there is none yet."""
        judgements: list[MoveJudgement | None] = [None] * len(self.game.moves)
        if self.review:
            judgements = list(self.review.verdicts)
        if self.exploration and self.exploration.variation:
            moves = self.exploration.variation.record.moves
            del judgements[self.game.record.ply :]
            for ply in range(len(judgements), len(moves)):
                judgements.append(self.exploration.judgements.get(tuple(moves[: ply + 1])))
        return judgements

    @property
    def mistake(self) -> MoveJudgement | None:
        """The judgement of the last move on the board, if it is a mistake that is being shown."""
        ply = self.shown.record.ply
        if not (self.exploration and self.showing_refutation and ply) or self.puzzle:
            return None
        judgement = self.judgements[ply - 1]
        return judgement if judgement and judgement.mistake else None

    @property
    def starred_cell(self) -> int | None:
        """The move that was better than a mistake of the game. A puzzle shows it on request."""
        if self.shown is not self.game:
            return None
        if self.puzzle and self.puzzle.answer_shown and self.review:
            return self.review.verdicts[self.puzzle.ply].best
        return self.mistake.best if self.mistake else None

    @property
    def crossed_cells(self) -> list[int]:
        """In a puzzle, the mistake and the attempts that were not good enough."""
        if self.puzzle is None:
            return []
        return [self.game.record.moves[self.puzzle.ply], *self.puzzle.rejected]

    @property
    def shows_heatmap(self) -> bool:
        return self.hints and not (self.puzzle or self.mistake or self.shown.record.over)
