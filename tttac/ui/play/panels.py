"""The panels beside the board: the agent's last move, its search, and the review."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from tttac.evaluation.review.judging import Review
from tttac.evaluation.review.text import explain, summary
from tttac.game.formats.notation import switch_view
from tttac.ui.play.scene import Scene
from tttac.ui.play.search_panel import Lookahead, SearchTable
from tttac.ui.widgets.bars import Bar, BarList, Bars
from tttac.ui.widgets.board import BoardView, Picture
from tttac.ui.widgets.chart import Chart, Plot, Series
from tttac.ui.widgets.marks import policy_marks, search_marks
from tttac.ui.widgets.text import Label, entitle


class LastMovePanel(Vertical):
    """The distribution behind the agent's last move."""

    def compose(self) -> ComposeResult:
        yield BoardView(id="past", disabled=True)
        yield Bars()

    def show(self, scene: Scene, numpad: bool) -> None:
        board, move = scene.game.board, scene.game.last_agent_move()
        past, bars = self.query_one(BoardView), self.query_one(Bars)
        self.set_class(move is None and scene.review is not None, "spare")
        past.display = board.rows <= 4 and board.columns <= 5
        bars.display = not past.display
        if move is None or move.grounds is None or not scene.hints:
            past.show(None)
            bars.show(None)
            entitle(self, "Agent's last move")
            return
        (policy, by_reflex, thought), position = move.grounds, move.position
        shares, name = thought.shares if thought else policy, board.cell_name(move.cell, numpad)
        share, actor = f"at {shares[move.cell]:.0%}", f"actor alone {policy[move.cell]:.0%}"
        if scene.game.seats[move.side].base:  # the search of an earlier launch is not kept
            entitle(self, f"Last: search chose {name}", f"{share}; {actor}" if thought else actor)
        elif by_reflex:
            entitle(self, f"Last: reflex chose {name}", "an aid, not the actor")
        else:
            entitle(self, f"Last: {move.side} chose {name} {share}", move.reason)
        marks = (
            search_marks(position, shares, policy) if thought else policy_marks(position, policy)
        )
        past.show(Picture(board, switch_view(position), marks, move.cell, numpad=numpad))
        likely = {move.cell, *np.flatnonzero(shares >= 0.005).tolist()}
        cells = sorted(likely, key=lambda cell: (cell != move.cell, -shares[cell]))[:12]
        rows = [(board.cell_name(cell), float(shares[cell]), cell == move.cell) for cell in cells]
        bars.show(
            BarList([Bar(name, share, f"{share:.0%}", chosen) for name, share, chosen in rows])
        )


class SearchPanel(Vertical):
    def compose(self) -> ComposeResult:
        yield SearchTable()

    def show(self, scene: Scene, numpad: bool) -> None:
        game, found, searching = scene.game, scene.appraisal, scene.searching
        wanted = scene.overlay == "search" and game.adviser.player.has_critic
        self.display = wanted and not (game.record.over or scene.failure or scene.spotlight)
        model, progress = None, "…"
        if self.display and found and searching:
            thought = searching.thought
            model = Lookahead(
                game.board, game.record.mover, thought, found.policy, found.value, numpad
            )
            progress = f"{thought.positions:,} position{'s' * (thought.positions != 1)}"
            progress += f" · {searching.done:.0%}" * (searching.done < 1)
        self.query_one(SearchTable).show(model)
        entitle(self, "Thinking ahead", progress)


class ReviewPanel(Vertical):
    def compose(self) -> ComposeResult:
        yield Chart()
        yield Label(id="verdict")

    def show(self, scene: Scene, numpad: bool) -> None:
        game, review, words = scene.game, scene.review, ""
        self.display = review is not None
        if review:
            if game.record.ply - 1 == review.turning_point or game.at_end:
                words = summary(review, game.record, numpad).replace(". ", "\n", 1)
            elif scene.mistake:
                words = f"{explain(scene.mistake, game.board, numpad)}."
            self.query_one(Chart).show(_plot(review, game.record.ply))
            self.query_one(Label).show(words)
            entitle(self, "Review", _tally(review))
        self.set_class(bool(words), "explained")


def _tally(review: Review) -> str:
    if review.progress < 1:
        return f"searching, {review.progress:.0%}"
    proved = sum(verdict.blunder for verdict in review.verdicts)
    likely = sum(verdict.mistake for verdict in review.verdicts) - proved
    if proved and likely:
        return f"{proved} proved, {likely} likely"
    count, kind = (proved, "blunder") if proved else (likely, "likely mistake")
    return f"{count} {kind}{'s' * (count > 1)}" if count else "[ ] step"


def _plot(review: Review, ply: int) -> Plot:
    plies = np.arange(len(review.values), dtype=float)
    label = "~estimate" if np.isnan(review.exact).any() else "exact"
    series = [Series(plies, review.values, label, 0)]
    if not np.isnan(review.critic).all():
        series.insert(0, Series(plies, review.critic, "critic", 2))
    markers = [
        (float(index + 1), "??" if verdict.blunder else "?")
        for index, verdict in enumerate(review.verdicts)
        if verdict.mistake
    ]
    return Plot("For X", series, "move", [*markers, *[(ply, "")] * (ply < len(plies))], -1, 1)
