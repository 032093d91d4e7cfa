"""Everything that the Play tab shows at one moment."""

from dataclasses import dataclass

from tttac.evaluation.review.judging import MoveJudgement, Review
from tttac.ui.play.live_game import LiveGame
from tttac.ui.play.predictions import ExactValues, PositionPrediction, SearchProgress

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
    review: Review | None = None
    showing_refutation: bool = False
    """Whether the board shows the better move, and the line that punishes the last one."""
    # What is known about the current position so far:
    prediction: PositionPrediction | None = None
    exact: ExactValues | None = None
    search: SearchProgress | None = None
    error: str = ""
    thinking: bool = False

    @property
    def mistake(self) -> MoveJudgement | None:
        """The review's judgement of the last move, if it was a mistake."""
        ply = self.game.record.ply
        if self.review is None or ply == 0:
            return None
        judgement = self.review.verdicts[ply - 1]
        return judgement if judgement.mistake else None

    def next_mistake(self) -> int | None:
        """Return the ply after the mistake that `j` goes to, or None if there is none."""
        if self.review is None or self.review.turning_point is None:
            return None
        ply = self.game.record.ply
        if not self.showing_refutation:
            if self.mistake and not self.game.at_end:
                return ply
            return self.review.turning_point + 1
        judgements = enumerate(self.review.verdicts, 1)
        plies = [number for number, judgement in judgements if judgement.mistake]
        later_plies = [number for number in plies if number > ply]
        return (later_plies or plies)[0]
