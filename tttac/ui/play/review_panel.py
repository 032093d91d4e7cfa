"""The review: a chart of the value through the game, and what went wrong."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from tttac.evaluation.review.judging import Review
from tttac.evaluation.review.text import explain, summary
from tttac.ui.play.state import PlayState
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.text import Label, entitle


class ReviewPanel(Vertical):
    def compose(self) -> ComposeResult:
        yield Chart()
        yield Label(id="explanation")

    def show(self, state: PlayState, numpad: bool) -> None:
        review = state.review
        self.display = review is not None
        explanation = ""
        if review:
            explanation = _explanation(state, review, numpad)
            self.query_one(Chart).show(_plot(review, state.game.record.ply))
            self.query_one(Label).show(explanation)
            entitle(self, "Review", _count_mistakes(review))
        self.set_class(bool(explanation), "explained")


def _explanation(state: PlayState, review: Review, numpad: bool) -> str:
    game = state.game
    if game.at_end or game.record.ply - 1 == review.turning_point:
        return summary(review, game.record, numpad).replace(". ", "\n", 1)
    if state.mistake:
        return f"{explain(state.mistake, game.board, numpad)}."
    return ""


def _count_mistakes(review: Review) -> str:
    if review.progress < 1:
        return f"searching, {review.progress:.0%}"
    proved = sum(judgement.blunder for judgement in review.verdicts)
    likely = sum(judgement.mistake for judgement in review.verdicts) - proved
    if proved and likely:
        return f"{proved} proved, {likely} likely"
    if proved:
        return "1 blunder" if proved == 1 else f"{proved} blunders"
    if likely:
        return "1 likely mistake" if likely == 1 else f"{likely} likely mistakes"
    return "no mistake found"


def _plot(review: Review, ply: int) -> Plot:
    plies = np.arange(len(review.values), dtype=float)
    series = []
    if not np.isnan(review.critic).all():
        series.append(Series(plies, review.critic, "critic", 2))
    label = "~estimate" if np.isnan(review.exact).any() else "exact"
    series.append(Series(plies, review.values, label, 0))

    markers = []
    for number, judgement in enumerate(review.verdicts, 1):
        if judgement.mistake:
            markers.append((float(number), "??" if judgement.blunder else "?"))
    if ply < len(plies):
        markers.append((float(ply), ""))
    return Plot("For X", series, "move", markers, -1, 1)
