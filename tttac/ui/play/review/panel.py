"""The review panel: the evaluation as a gauge and a chart, and the judgement of the last move."""

import textwrap

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from tttac.evaluation.review.verdicts import Review
from tttac.ui.play.captions import overlay_caption
from tttac.ui.play.key_hints import KeyHints
from tttac.ui.play.review import wording
from tttac.ui.play.review.chart import CRITIC_SYMBOL, EvaluationChart, Evaluations
from tttac.ui.play.state import PlayState
from tttac.ui.widgets.gauge import Gauge, Reading
from tttac.ui.widgets.text import MUTED, line, set_border_text, side_style


class Explanation(KeyHints):
    """How much of a line of play it gives depends on its size, so a resize writes it again."""

    _shown: tuple[PlayState, bool] | None = None

    def show_state(self, state: PlayState, numpad: bool) -> None:
        self._shown = state, numpad
        self.show(*self._lines(state, numpad))

    def on_resize(self) -> None:
        if self._shown:
            self.show_state(*self._shown)

    def _lines(self, state: PlayState, numpad: bool) -> list[Content]:
        if state.review is None:
            return [line(("The review is starting…", MUTED))]
        if state.puzzle:
            return wording.puzzle_text(state, state.review, state.puzzle, numpad)
        if state.is_at_end_of_game and state.starred_cell is None:
            lines = wording.overview(state, state.review, numpad)
        else:
            lines = wording.last_move(state, numpad, max(self.size.width, 1), self.size.height)
        if state.shows_heatmap:
            return self._with_caption(lines, overlay_caption(state))
        return lines

    def _with_caption(self, lines: list[Content], caption: str) -> list[Content]:
        """Say what the heatmap shows. The last lines give way to that if rows are short."""
        lines = [*lines, line((caption, MUTED))]
        width = max(self.size.width, 1)
        while len(lines) > 2:
            if sum(len(textwrap.wrap(text.plain, width)) for text in lines) <= self.size.height:
                break
            del lines[-2]
        return lines


class ReviewPanel(Vertical):
    def compose(self) -> ComposeResult:
        yield Gauge()
        yield EvaluationChart()
        yield Explanation()

    def show(self, state: PlayState, numpad: bool) -> None:
        self.display = state.exploration is not None
        if not self.display:
            return
        self.query_one(Explanation).show_state(state, numpad)
        self.set_class(state.puzzle is not None, "puzzle")
        if state.puzzle:
            count = f"{state.puzzle.number + 1} of {len(state.puzzle.plies)}"
            set_border_text(self, f"Try again: {count}", f"{state.puzzle.score} solved")
            return

        review = state.review
        side = state.point_of_view
        title = line("Review, for ", (side, side_style(side)))
        if state.hints and state.details:
            title = line(title, (f"  {CRITIC_SYMBOL} critic", MUTED))
        set_border_text(self, title, wording.count_mistakes(review) if review else "")
        self.query_one(Gauge).show(Reading(_value(state, review) if review else None))
        self.query_one(EvaluationChart).show(_evaluations(state, review) if review else None)


def _value(state: PlayState, review: Review) -> float | None:
    """Return the value of the position on the board, for the side whose review it is."""
    ply = state.shown.record.ply
    if state.shown is state.game:
        return float(review.evaluation(state.point_of_view)[ply])
    judgement = state.judgements[ply - 1]
    if judgement is None:
        return None
    is_own_move = state.shown.moves[ply - 1].side == state.point_of_view
    return judgement.value if is_own_move else -judgement.value


def _evaluations(state: PlayState, review: Review) -> Evaluations:
    side = state.point_of_view
    mistakes = [ply for ply, verdict in enumerate(review.verdicts, 1) if verdict.mistake]
    critic = np.zeros(0)
    if state.hints and state.details:
        critic = review.critic if side == "X" else -review.critic
    return Evaluations(side, review.evaluation(side), mistakes, state.game.record.ply, critic)
